# shellcheck shell=bash
# Comparing what is read from a JVM's memory with what the JVM says of itself.

# The Java threads of a dump, each line led by its thread's name and its place, in a fixed order. Left out are
# times, the threads that come and go by themselves, and JDK 11's wrong word for a monitor given up in wait().
stable_stacks() {
    awk '/^"/ { keep = / #[0-9]/ && !/Compiler|Attach Listener|Signal Dispatcher|Sweeper|Deflation|Service Thread/
                name = $0; sub(/ #.*/, "", name); place = 0 }
         /^(JNI|Found)/ { keep = 0 }
         keep && NF { printf "%s %04d %s\n", name, place++, $0 }' |
        sed -E 's/ (cpu|elapsed|os_prio)=[^ ]*//g; s/ +\[0x.*//; s/waiting to re-lock in wait\(\)/locked/' | sort
}

# The rows of a histogram. The JVM adds filler arrays to the ends of its allocation buffers when it counts.
stable_rows() {
    awk '/^ *[0-9]+:/ && $4 != "[I" && $4 !~ /Filler/ { print $4, $5, $2, $3 }' | sort
}

# Each deadlock as the sorted names of its threads.
deadlock_names() {
    jq -c '[.deadlocks[] | map(.thread.name) | sort] | sort'
}

# Whether any thread is stopped, by a signal or by a tracer.
is_stopped() { grep -qsE '^State:\s+[tT]' /proc/"$PID"/task/*/status; }
is_not_stopped() { ! is_stopped; }
all_are_stopped() { ! grep -sE '^State:' /proc/"$PID"/task/*/status | grep -qv 'T (stopped)'; }

stop_jvm_by_signal() {
    kill -STOP "$PID"
    wait_until all_are_stopped
}
