/* The mark bitmap, and the first half of a full collection. Private to vm/gc.
 *
 * There is a bit for each word of the heap, and so for each value of a reference. Marking sets the bits of
 * all of an object's words. An object's new place is then its block's destination plus the bits below its
 * own, so compaction needs no word in the object and one pass over the heap. All is zero between collections.
 */
#pragma once

#include "vm/gc/spaces.h"

enum {
    BLOCK_SHIFT = 5,
    BLOCK_WORDS = 1 << BLOCK_SHIFT,
    REGION_SHIFT = 13, /* in words: the unit that workers compact */
    REGION_WORDS = 1 << REGION_SHIFT,
};

struct mark_block {
    uint32_t bits;
    ref_t destination; /* of its first marked word */
};

struct mark_region {
    ref_t entry; /* the end of a live object that reaches in from an earlier region, or 0 */
    ref_t reach; /* at least the highest of the live objects that begin here and their targets; else 0 */
};

/* By reference, shifted. */
extern struct mark_block *mark_blocks;
extern struct mark_region *mark_regions;

static inline bool is_marked(ref_t ref)
{
    return LOAD_RELAXED(mark_blocks[ref >> BLOCK_SHIFT].bits) >> ref % BLOCK_WORDS & 1;
}

bool marks_init(void);
/* Marks the reachable objects and loaders, and processes references. */
void marks_trace(bool clear_all_soft);
/* Zeroes the tables for the used part of a space. Their pages for its first `kept` bytes stay, since the next
 * collection would only fault them in again. */
void marks_clear(const struct space *space, size_t kept);
