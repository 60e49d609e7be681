#!/usr/bin/env bash
# cjstack --profile, and its flame graph in a browser.
# variants: cjvm 17
# long-variants: 8 11 21 25
# shellcheck disable=SC2016 # jq has variables of its own
# shellcheck source=tests/support/test.sh
source "$(dirname "$0")/../support/test.sh"
# shellcheck source=tests/support/browser.sh
source "$ROOT/tests/support/browser.sh"
use_jvm "$1"

# Adds up short profiles in the file "stacks" until there are this many samples, however busy the machine is.
has_samples() {
    cjstack --profile 1 -o - "$PID" >>stacks 2>>notes || fail "$(<notes)"
    (($(samples_in .) >= $1))
}

samples_in() {
    awk -v pattern="$1" '$0 ~ pattern { total += $NF } END { print total + 0 }' stacks
}

share_of() {
    echo $((100 * $(samples_in "$1") / $(samples_in .)))
}

# The bounds are five standard deviations of 300 samples. tests/bench/cjtop.sh measures how close it comes.
test_finds_the_planted_split() {
    start_jvm -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints Split
    wait_until has_samples 300
    assert_between "$(share_of '^java.lang.Thread.run;.*Split.work;Split.turn;Split.seventy [0-9]+$')" 55 84
    assert_between "$(share_of 'Split.turn;Split.twenty ')" 8 32
    assert_between "$(share_of 'Split.turn;Split.ten ')" 1 19
    assert_between "$(share_of '^.not walked')" 0 5
    assert_no_match 'Thread.sleep' "$(<stacks)"
    assert_match '^cjstack: [0-9]+ samples of CPU time in .*% could not be walked' "$(<notes)"
    assert_unharmed
}

test_owns_up_to_inlined_frames_that_are_not_recorded() {
    [[ $JVM != cjvm ]] || skip "an interpreter always knows its frames"
    start_jvm -XX:+UseSerialGC -XX:-TieredCompilation -Xbatch Split
    wait_until has_samples 30
    assert_match 'Inlined frames are approximate.*-XX:\+DebugNonSafepoints' "$(<notes)"
    assert_between "$(share_of 'Split.(work|turn)')" 80 100
}

test_follows_threads_that_start_later_through_collections() {
    start_jvm Churn
    wait_until has_samples 100
    assert_between "$(share_of 'Churn.work')" 20 100
    assert_between "$(share_of '^.not walked')" 0 10
    assert_unharmed
}

test_does_not_charge_a_woken_thread_for_its_sleep() {
    start_jvm -Xint Bursts
    # The thread shares a processor with a busy process, so it often waits for it after waking.
    local target=$PID cpu
    cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    taskset -apc "$cpu" "$target" >/dev/null
    chrt -ab -p 0 "$target"
    start_process taskset -c "$cpu" bash -c 'while :; do :; done'
    PID=$target
    wait_until has_samples 40
    assert_between "$(share_of 'Thread.sleep')" 0 20
}

test_walks_a_thread_inside_an_intrinsic() {
    [[ $JVM == cjvm ]] || skip "this is about the intrinsics of cjvm"
    start_jvm Digest
    wait_until has_samples 50
    assert_between "$(share_of 'Digest.work')" 50 100
    assert_between "$(share_of '^.not walked')" 0 20
}

test_prints_the_top_methods() {
    start_jvm Hot spinner
    run cjstack --profile 1 "$PID"
    assert_match '^ +[0-9.]+% +[0-9.]+% +[0-9]+  Hot\.spin$' "$(grep -A1 'SELF.*TOTAL.*METHOD' <<<"$OUT")"
    run cjstack --profile 1 --json Hot
    assert_json '.mode == "cpu" and .methods[0].name == "Hot.spin" and .samples == ([.methods[].self] | add) and .samples <= 130'
}

test_wall_time_counts_threads_that_wait() {
    start_jvm Crowd 20
    run cjstack --profile 500ms --wall --json "$PID"
    assert_json '(.methods | map({ (.name): .total }) | add) as $total | $total["Tangle.parkForever"] == 20 * $total["Crowd.main"]'
    local tid
    tid=$(cjtop --json -n 1 -d 50ms "$PID" | jq '.threads[] | select(.name == "worker-7") | .tid')
    run cjstack --profile 100ms --wall -o - "$tid"
    assert_equal "$(wc -l <<<"$OUT")" 1 "stacks"
    assert_match 'Tangle.parkForever;.*Unsafe.park [0-9]+$'
    run cjstack --profile 100ms "$tid"
    assert_stderr 'no thread used CPU time; --wall'
}

test_an_interrupt_or_an_exit_keeps_the_samples_and_a_kill_harms_nothing() {
    start_jvm Hot spinner
    run timeout --preserve-status -s INT 2 cjstack --profile 10m --wall "$PID"
    assert_match 'Hot\.spin'
    local turn
    for turn in 1 2 3 4 5; do try timeout -s KILL "0.1$turn" cjstack --profile 10m -o never "$PID"; done
    [[ ! -e never ]] || fail "a killed profile left its file"
    assert_no_match '^State:.[Tt]' "$(cat "/proc/$PID"/task/*/status)"
    assert_unharmed
    (sleep 2 && kill -KILL "$PID") &
    run cjstack --profile 10m --wall "$PID"
    assert_stderr 'has exited; the profile ends there'
    assert_match 'Hot\.spin'
}

test_refusals() {
    start_jvm Idle
    touch taken
    run_fails 1 'taken.*--force' cjstack --profile 10m -o taken "$PID"
    run cjstack --profile 50ms --wall -o taken --force "$PID"
    assert_match 'Idle.main' "$(<taken)"
    run_fails 1 'cannot read the memory' "$BUILD/tests/deny_ptrace" cjstack --profile 1 "$PID"
    run_fails 2 'need --profile' cjstack --wall "$PID"
    run_fails 2 '--profile' cjstack --profile 1 --hot 3 "$PID"
}

test_the_flame_graph_zooms_and_searches_and_keeps_markup_as_text() {
    [[ $RELEASE == 17 ]] || skip "the page is the same for every release"
    start_jvm Markup
    run cjstack --profile 300ms --wall -o flame.html "$PID"
    assert_no_match '(src|href)="?http' "$(<flame.html)"
    browser_check "$PWD" flame.html <<'END'
        const frames = () => [...document.querySelectorAll(".frame")];
        const named = (text) => frames().filter((frame) => frame.textContent.includes(text));
        const share = (frame) => Math.round((100 * frame.offsetWidth) / frame.parentElement.offsetWidth);
        const search = document.getElementById("search");
        const type = (text) => { search.value = text; search.dispatchEvent(new Event("input")); };

        const [hostile] = named("<img");
        expect(hostile.textContent, "\x3c!--<script><img src=x onerror=hacked=1>.&amp \"'", "the name with markup");
        expect([document.images.length, window.hacked], [0, undefined], "what the markup did");
        expect(share(named("all")[0]), 100, "the root's width");

        const before = frames().length, width = share(hostile);
        hostile.dispatchEvent(new Event("mouseenter"));
        expect(document.getElementById("detail").textContent.startsWith(hostile.textContent + ": "), true, "the detail");
        type("IMG SRC");
        expect(frames().filter((frame) => frame.matches(".match")).length, 1, "matches");
        expect(Math.abs(parseFloat(document.getElementById("matched").textContent) - width) < 1, true, "the matched share");
        named("<img")[0].click();
        expect([width < 50, share(named("<img")[0]), named("Markup.main").length], [true, 100, 0], "the zoom");
        document.getElementById("reset").click();
        expect(frames().length, before, "frames after a reset");
        document.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" }));
        expect(document.querySelectorAll(".match").length, 0, "matches after Escape");
END
}

run_tests
