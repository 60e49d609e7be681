/* Numbers a snapshot's objects from 1 in the order of their ids, in under a byte each. Ids are addresses, so
 * a bitmap of the occupied ones is small, and an object's number is the count of bits up to its own. */
#pragma once

#include "agent/base/error.h"
#include "agent/base/map.h"
#include "agent/model/snapshot.h"

enum { NUMBERING_PAGE_SLOTS = 1 << 14, NUMBERING_PAGE_WORDS = NUMBERING_PAGE_SLOTS / 64 };

struct numbering_page {
    uint32_t first;
    uint16_t before[NUMBERING_PAGE_WORDS];
    uint64_t words[NUMBERING_PAGE_WORDS];
};

struct numbering {
    unsigned shift;
    struct map pages;
    struct map holders; /* id -> class, for the threads and loaders that the pass meets */
};

/* The page that one thread used last. A zeroed one is ready. */
struct numbering_hint {
    uint64_t key;
    struct numbering_page *page;
};

bool numbering_init(struct numbering *numbering, const struct snapshot *snapshot, struct error *err);
void numbering_deinit(struct numbering *numbering);

/* Returns 0 if no object has the id. */
static inline uint32_t numbering_find(const struct numbering *numbering, struct numbering_hint *hint,
                                      uint64_t id)
{
    uint64_t slot = id >> numbering->shift, key = slot / NUMBERING_PAGE_SLOTS;
    if (key != hint->key || !hint->page)
        *hint = (struct numbering_hint){ key, map_get(&numbering->pages, key) };
    const struct numbering_page *page = hint->page;
    if (UNLIKELY(!page || slot << numbering->shift != id))
        return 0;
    size_t word = slot / 64 % NUMBERING_PAGE_WORDS;
    uint64_t up_to = page->words[word] << (63 - slot % 64);
    return up_to >> 63 ? page->first + page->before[word] + __builtin_popcountll(up_to) : 0;
}
