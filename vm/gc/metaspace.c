#include "vm/gc/metaspace.h"

#include "vm/gc/collect.h"
#include "vm/gc/heap.h"
#include "vm/model/upcalls.h"
#include "vm/platform/flags.h"
#include "vm/safepoint/safepoint.h"

#include <malloc.h>

/* Summing every arena for each new class would take quadratic time. So the sum is taken only when a generous
 * estimate of the growth since the last one reaches the threshold. */
#define ESTIMATE_FOR(file_size) (8 * (file_size) + 8 * KIB)
#define WORTH_TRIMMING (4 * MIB)

static size_t estimate;
static size_t threshold; /* 0 before the first full collection */

struct memory_usage metaspace_usage(void)
{
    struct memory_usage usage = { .max = vm_flags.MaxMetaspaceSize > INT64_MAX
                                             ? -1
                                             : (int64_t)vm_flags.MaxMetaspaceSize };
    MUTEX_SCOPE(&all_loaders_lock);
    for (const struct loader *loader = all_loaders; loader; loader = loader->next) {
        size_t used = LOAD_RELAXED(loader->arena.used), reserved = LOAD_RELAXED(loader->arena.reserved);
        usage.used += sizeof *loader + used;
        usage.committed += sizeof *loader + MAX(used, reserved);
    }
    /* Translated code and the last arena's spare room come after a class was admitted. */
    if (usage.max >= 0) {
        usage.committed = MIN(usage.committed, usage.max);
        usage.used = MIN(usage.used, usage.max);
    }
    return usage;
}

struct loader *metaspace_unlink_dead(void)
{
    struct loader *dead = NULL;
    MUTEX_SCOPE(&all_loaders_lock);
    for (struct loader **link = &all_loaders, *loader; (loader = *link);) {
        if (loader->marked) {
            link = &loader->next;
            continue;
        }
        *link = loader->next;
        loader->next = dead;
        dead = loader;
    }
    return dead;
}

void metaspace_unload(struct loader *dead)
{
    static size_t untrimmed;
    for (struct loader *next; dead; dead = next) {
        next = dead->next;
        untrimmed += dead->arena.reserved;
        upcalls.unload(dead);
    }
    if (untrimmed >= WORTH_TRIMMING) {
        malloc_trim(0);
        untrimmed = 0;
    }
    estimate = metaspace_usage().committed;
    threshold = estimate / 3 * 5; /* 40% free, as HotSpot's MinMetaspaceFreeRatio leaves it */
}

static size_t collection_point(void)
{
    return MIN(MAX(threshold, vm_flags.MetaspaceSize), vm_flags.MaxMetaspaceSize);
}

static bool fits_below(size_t limit, size_t file_size)
{
    size_t committed = metaspace_usage().committed;
    STORE_RELAXED(estimate, committed + ESTIMATE_FOR(file_size));
    return committed + file_size <= limit;
}

bool heap_admit_class(struct thread *self, size_t file_size)
{
    if (ATOMIC_ADD(estimate, ESTIMATE_FOR(file_size)) <= collection_point() ||
        fits_below(collection_point(), file_size))
        return true;
    collect_begin(self, "CollectForMetadataAllocation");
    if (!fits_below(collection_point(), file_size))
        collect_full("Metadata GC Threshold", false);
    if (!fits_below(vm_flags.MaxMetaspaceSize, file_size))
        collect_full("Metadata GC Clear Soft References", true);
    bool fits = fits_below(vm_flags.MaxMetaspaceSize, file_size);
    safepoint_end(self);
    return fits;
}
