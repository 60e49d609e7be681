#include "tools/common/watch.h"

#include "agent/base/clock.h"
#include "agent/readers/counters.h"
#include "agent/readers/text/scan.h"
#include "tools/common/tool.h"

/* While HotSpot waits for a safepoint it polls, on a percent or two of a processor. */
enum { WORKING_PERCENT = 8 };

/* Far slower than any walk of a heap, so that even a JVM which only looks busy meets a deadline. */
#define SLOWEST_BYTES_PER_SECOND (2 * MIB)

/* JDK 8 spins at full speed instead, so there its time counts only once a safepoint has been reached. */
static int64_t read_sync_ticks(struct jvm *jvm)
{
    struct error ignored;
    bool spins = counters_identity(&jvm->counters).release == 8 && jvm_read_counters(jvm, &ignored);
    return spins ? perfdata_number(&jvm->counters, -1, "sun.rt.safepointSyncTime") : -1;
}

struct watch watch_start(struct jvm *jvm, uint64_t (*written)(void *context), void *context)
{
    int64_t seconds = MAX(jvm->process.resident_bytes, 0) / (int64_t)SLOWEST_BYTES_PER_SECOND;
    return (struct watch){ jvm, written, context, .cpu_deadline = clock_now() + seconds * NS_PER_SECOND,
                           .sync_ticks = read_sync_ticks(jvm) };
}

void watch_deinit(struct watch *watch)
{
    VECTOR_DEINIT(&watch->workers);
}

static bool serves_requests(const char *thread_name)
{
    static const char *const names[] = { "VM Thread",  "Attach ",        "GC Thread", "ParGC Thread",
                                         "GC task",    "RuntimeWorker",  "ZWorker",   "XWorker",
                                         "Shenandoah", "Safepoint Clean" };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (scan_words(&thread_name, names[i]))
            return true;
    return false;
}

static void find_workers(struct watch *watch)
{
    struct error ignored;
    AUTO_FREE struct task_list all = { 0 };
    process_tasks(&watch->jvm->process, TASK_NAME, &all, &ignored);
    VECTOR_FOREACH (task, &all)
        if (serves_requests(task->name))
            VECTOR_PUSH(&watch->workers, *task);
}

/* Our VM hands a heap walk to a forked child. */
static int64_t children_cpu_ns(const struct process *process, pid_t tid)
{
    struct error ignored;
    AUTO_FREE char *name = must_format("task/%d/children", tid);
    AUTO_FREE char *children = process_read(process, name, NULL, &ignored);
    int64_t total = 0;
    const char *at = children;
    for (int64_t pid; (pid = scan_decimal(&at, 1)) > 0;) {
        struct process_times times;
        CLEANUP(process_close) struct process child;
        if (process_open(&child, (pid_t)pid, &ignored) && process_times(&child, &times, &ignored))
            total += times.cpu_ns;
    }
    return total;
}

static bool workers_are_busy(struct watch *watch)
{
    const struct process *process = &watch->jvm->process;
    if (!watch->last_time)
        find_workers(watch);
    int64_t now = clock_now(), cpu_ns = 0;
    VECTOR_FOREACH (task, &watch->workers) {
        process_task(process, TASK_CPU, task);
        cpu_ns += task->cpu_ns + children_cpu_ns(process, task->tid);
    }
    bool busy =
        watch->last_time && (cpu_ns - watch->last_cpu_ns) * 100 > (now - watch->last_time) * WORKING_PERCENT;
    watch->last_time = now;
    watch->last_cpu_ns = cpu_ns;
    return busy && now < watch->cpu_deadline &&
           (watch->sync_ticks < 0 || read_sync_ticks(watch->jvm) != watch->sync_ticks);
}

bool watch_makes_progress(void *context)
{
    struct watch *watch = context;
    uint64_t written = watch->written ? watch->written(watch->context) : 0;
    bool grew = written != watch->last_written;
    watch->last_written = written;
    if (written)
        progress_show("written by the JVM", written, 0);
    return workers_are_busy(watch) || grew;
}
