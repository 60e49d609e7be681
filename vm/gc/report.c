#include "vm/gc/report.h"

#include "agent/base/vector.h"
#include "vm/gc/heap.h"
#include "vm/gc/policy.h"
#include "vm/gc/storage.h"
#include "vm/platform/flags.h"
#include "vm/platform/log.h"
#include "vm/platform/machine.h"
#include "vm/platform/paths.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define LOG_GC(pause, level, tag_set, format, ...) \
    LOG(level, tag_set, "GC(%u) " format, (pause)->collection.id, ##__VA_ARGS__)

/* "8151K(9216K)->448K(9216K)" */
#define CHANGE "%" PRId64 "K(%" PRId64 "K)->%" PRId64 "K(%" PRId64 "K)"
#define CHANGE_OF(before, after) \
    (before).used >> 10, (before).committed >> 10, (after).used >> 10, (after).committed >> 10

typedef void collection_listener(const struct collection *collection);

static VECTOR(collection_listener *) listeners;
static struct mutex listeners_lock;

static const char *const kind_names[COLLECTION_KINDS] = { "Young", "Full" };

void heap_add_listener(collection_listener *listener)
{
    MUTEX_SCOPE(&listeners_lock);
    VECTOR_PUSH(&listeners, listener);
}

void report_start_of_heap(void)
{
    LOG(INFO, gc, "Using %s", vm_flags.UseParallelGC ? "Parallel" : "Serial");
    LOG(INFO, gc_init, "Version: %s (cjvm " CJVM_VERSION ")", vm_paths.java_version);
    LOG(INFO, gc_init, "CPUs: %ld total, %d available", sysconf(_SC_NPROCESSORS_CONF),
        machine_processor_count());
    LOG(INFO, gc_init, "Memory: %zuM", machine_memory() / MIB);
    LOG(INFO, gc_init, "Compressed Oops: Enabled (Zero based)");
    LOG(INFO, gc_init, "Heap Min Capacity: %zuM", vm_flags.MinHeapSize / MIB);
    LOG(INFO, gc_init, "Heap Initial Capacity: %zuM", vm_flags.InitialHeapSize / MIB);
    LOG(INFO, gc_init, "Heap Max Capacity: %zuM", vm_flags.MaxHeapSize / MIB);
    LOG(INFO, gc_init, "Pre-touch: %s", vm_flags.AlwaysPreTouch ? "Enabled" : "Disabled");
    if (vm_flags.UseParallelGC)
        LOG(INFO, gc_init, "Parallel Workers: %zu", vm_flags.ParallelGCThreads);
}

static void sample_pools(struct memory_usage usage[POOL_COUNT])
{
    for (enum pool_id pool = 0; pool < POOL_COUNT; pool++)
        usage[pool] = pool_usage(pool);
}

void report_begin(struct pause *pause, enum collection_kind kind, const char *cause)
{
    uint32_t id = collector_statistics[COLLECTION_YOUNG].count + collector_statistics[COLLECTION_FULL].count;
    *pause = (struct pause){ .collection = { kind, id, cause, .start_nanos = os_uptime_nanos() } };
    pause->phase_start = pause->collection.start_nanos;
    LOG_GC(pause, INFO, gc_start, "Pause %s (%s)", kind_names[kind], cause);
    if (LOG_IS_ON(INFO, gc_cpu))
        getrusage(RUSAGE_SELF, &pause->cpu_before);
    sample_pools(pause->collection.before);
}

void report_phase(struct pause *pause, const char *name)
{
    int64_t now = os_uptime_nanos();
    LOG_GC(pause, INFO, gc_phases, "%s %.3fms", name, (double)(now - pause->phase_start) / NANOS_PER_MILLI);
    pause->phase_start = now;
}

void report_survivors(const struct pause *pause, const struct young_result *result)
{
    if (result->promotion_failed) {
        LOG_GC(pause, INFO, gc_promotion, "Promotion failed");
        return;
    }
    LOG_GC(pause, DEBUG, gc_age, "Desired survivor size %zu bytes, new threshold %u (max threshold %zu)",
           policy_desired_survivor_size(), heap.tenuring_threshold, vm_flags.MaxTenuringThreshold);
    LOG_GC(pause, TRACE, gc_age, "Age table with threshold %u (max threshold %zu)", heap.tenuring_threshold,
           vm_flags.MaxTenuringThreshold);
    size_t total = 0;
    for (unsigned age = 1; age <= MARK_AGE_MAX; age++) {
        total += result->bytes_by_age[age];
        if (result->bytes_by_age[age])
            LOG_GC(pause, TRACE, gc_age, "- age %3u: %10zu bytes, %10zu total", age,
                   result->bytes_by_age[age], total);
    }
}

/* The pools from eden up to `last`. */
static struct memory_usage sum_to(const struct memory_usage usage[POOL_COUNT], enum pool_id last)
{
    struct memory_usage sum = { 0 };
    for (enum pool_id pool = POOL_EDEN; pool <= last; pool++) {
        sum.used += usage[pool].used;
        sum.committed += usage[pool].committed;
    }
    return sum;
}

static double seconds_between(struct timeval from, struct timeval to)
{
    return (double)(to.tv_sec - from.tv_sec) + (double)(to.tv_usec - from.tv_usec) / 1e6;
}

static void log_end(const struct pause *pause)
{
    const struct collection *collection = &pause->collection;
    const struct memory_usage *before = collection->before, *after = collection->after;
    double nanos = collection->end_nanos - collection->start_nanos;
    LOG_GC(pause, INFO, gc_heap, "%s: " CHANGE " Eden: " CHANGE " From: " CHANGE,
           collector_names()->young_in_log,
           CHANGE_OF(sum_to(before, POOL_SURVIVOR), sum_to(after, POOL_SURVIVOR)),
           CHANGE_OF(before[POOL_EDEN], after[POOL_EDEN]),
           CHANGE_OF(before[POOL_SURVIVOR], after[POOL_SURVIVOR]));
    LOG_GC(pause, INFO, gc_heap, "%s: " CHANGE, collector_names()->old_in_log,
           CHANGE_OF(before[POOL_OLD], after[POOL_OLD]));
    LOG_GC(pause, INFO, gc_metaspace, "Metaspace: " CHANGE,
           CHANGE_OF(before[POOL_METASPACE], after[POOL_METASPACE]));
    LOG_GC(pause, INFO, gc, "Pause %s (%s) %" PRId64 "M->%" PRId64 "M(%" PRId64 "M) %.3fms",
           kind_names[collection->kind], collection->cause, sum_to(before, POOL_OLD).used >> 20,
           sum_to(after, POOL_OLD).used >> 20, sum_to(after, POOL_OLD).committed >> 20,
           nanos / NANOS_PER_MILLI);
    struct rusage cpu;
    if (LOG_IS_ON(INFO, gc_cpu) && getrusage(RUSAGE_SELF, &cpu) == 0)
        LOG_GC(pause, INFO, gc_cpu, "User=%.2fs Sys=%.2fs Real=%.2fs",
               seconds_between(pause->cpu_before.ru_utime, cpu.ru_utime),
               seconds_between(pause->cpu_before.ru_stime, cpu.ru_stime), nanos / NANOS_PER_SECOND);
}

void report_end(struct pause *pause)
{
    struct collection *collection = &pause->collection;
    sample_pools(collection->after);
    collection->end_nanos = os_uptime_nanos();
    struct collector_statistics *statistics = &collector_statistics[collection->kind];
    statistics->last = *collection;
    statistics->nanos += collection->end_nanos - collection->start_nanos;
    statistics->count++;
    log_end(pause);
    MUTEX_SCOPE(&listeners_lock);
    VECTOR_FOREACH (listener, &listeners)
        (*listener)(collection);
}

#define ADDRESS "0x%016" PRIxPTR

static void print_extent(FILE *out, const char *start, const char *middle, const char *end)
{
    fprintf(out, " [" ADDRESS ", " ADDRESS ", " ADDRESS ")\n", (uintptr_t)start, (uintptr_t)middle,
            (uintptr_t)end);
}

static void print_space(FILE *out, const char *name, const struct space *space)
{
    fprintf(out, "  %s space %zuK, %3zu%% used", name, space_capacity(space) / KIB,
            space_used(space) * 100 / space_capacity(space));
    print_extent(out, space->start, space->top, space->end);
}

void heap_print(FILE *out)
{
    bool parallel = vm_flags.UseParallelGC;
    const struct space *eden = EDEN_SPACE, *old = OLD_SPACE, *highest = &heap.spaces[SPACE_COUNT - 1];
    fprintf(out, " %-*s total %zuK, used %zuK", parallel ? 15 : 20,
            parallel ? "PSYoungGen" : "def new generation",
            (space_capacity(eden) + space_capacity(FROM_SPACE)) / KIB, young_used() / KIB);
    print_extent(out, eden->start, highest->end, highest->limit);
    print_space(out, "eden", eden);
    print_space(out, "from", FROM_SPACE);
    print_space(out, "to  ", TO_SPACE);
    fprintf(out, " %-*s total %zuK, used %zuK", parallel ? 15 : 20,
            parallel ? "ParOldGen" : "tenured generation", space_capacity(old) / KIB, space_used(old) / KIB);
    print_extent(out, old->start, old->end, old->limit);
    print_space(out, parallel ? "object" : " the", old);
    struct memory_usage metaspace = pool_usage(POOL_METASPACE);
    fprintf(out, " Metaspace       used %" PRId64 "K, committed %" PRId64 "K, reserved %" PRId64 "K\n",
            metaspace.used >> 10, metaspace.committed >> 10, metaspace.committed >> 10);
}

void heap_log_exit(void)
{
    AUTO_FREE char *text = NULL;
    size_t length;
    FILE *out = LOG_IS_ON(INFO, gc_heap_exit) ? open_memstream(&text, &length) : NULL;
    if (!out)
        return;
    fputs("Heap\n", out);
    heap_print(out);
    fclose(out);
    for (char *rest, *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        LOG(INFO, gc_heap_exit, "%s", line);
}
