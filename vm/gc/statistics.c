#include "vm/gc/statistics.h"

#include "vm/gc/metaspace.h"
#include "vm/gc/storage.h"
#include "vm/platform/flags.h"

struct collector_statistics collector_statistics[COLLECTION_KINDS];

/* Use only rises between collections, and each of those samples the pools, so no peak is missed. */
static struct memory_usage peaks[POOL_COUNT];
static struct mutex peaks_lock;

const struct collector_names *collector_names(void)
{
    static const struct collector_names serial = {
        "Copy:MSC",
        { "Serial young collection pauses", "Serial full collection pauses" },
        { "Copy", "MarkSweepCompact" },
        { "Eden Space", "Survivor Space", "Tenured Gen", "Metaspace" },
        "DefNew",
        "Tenured",
    };
    static const struct collector_names parallel = {
        "ParScav:MSC",
        { "Parallel young collection pauses", "Parallel full collection pauses" },
        { "PS Scavenge", "PS MarkSweep" },
        { "PS Eden Space", "PS Survivor Space", "PS Old Gen", "Metaspace" },
        "PSYoungGen",
        "ParOldGen",
    };
    return vm_flags.UseParallelGC ? &parallel : &serial;
}

static struct memory_usage current_usage(enum pool_id pool)
{
    if (pool == POOL_METASPACE)
        return metaspace_usage();
    const struct space *space = pool == POOL_EDEN ? EDEN_SPACE : pool == POOL_OLD ? OLD_SPACE : FROM_SPACE;
    return (struct memory_usage){ space->initial_capacity, space_used(space), space_capacity(space),
                                  space_max_capacity(space) };
}

struct memory_usage pool_usage(enum pool_id pool)
{
    struct memory_usage now = current_usage(pool), *peak = &peaks[pool];
    MUTEX_SCOPE(&peaks_lock);
    *peak = (struct memory_usage){ now.initial, MAX(now.used, peak->used),
                                   MAX(now.committed, peak->committed), now.max };
    return now;
}

struct memory_usage pool_peak_usage(enum pool_id pool)
{
    pool_usage(pool);
    MUTEX_SCOPE(&peaks_lock);
    return peaks[pool];
}

void pool_reset_peak_usage(enum pool_id pool)
{
    struct memory_usage now = current_usage(pool);
    MUTEX_SCOPE(&peaks_lock);
    peaks[pool] = now;
}

struct memory_usage heap_usage(void)
{
    struct memory_usage sum = { .initial = vm_flags.InitialHeapSize };
    for (enum pool_id pool = POOL_EDEN; pool <= POOL_OLD; pool++) {
        struct memory_usage usage = current_usage(pool);
        sum.used += usage.used;
        sum.committed += usage.committed;
        sum.max += usage.max;
    }
    return sum;
}
