/* The heap's spaces, in one reservation with the young generation on top:
 *
 *     | old ...                         | eden ...           | survivor 0 ... | survivor 1 ... |
 *     ^ start    ^ top    ^ end         ^ limit
 *
 * Outside a collection a space can be walked from `start` to `top`. What lies there is an object, a filler,
 * or the unused part of a thread's buffer, from its tlab.top to its tlab.end. A filler is a word whose low
 * two bits are MARK_TAG_FILLER and whose other bits are the bytes to skip, from that word on; it has no
 * class. An allocation that is under way has a class index of 0, which a safepoint never sees. */
#pragma once

#include "vm/model/object.h"

enum { MARK_TAG_FORWARDED = 2, MARK_TAG_FILLER = 3 };

enum space_id { SPACE_OLD, SPACE_EDEN, SPACE_SURVIVOR_0, SPACE_SURVIVOR_1, SPACE_COUNT };

struct space {
    char *start, *top;
    char *end;       /* of what may be used now */
    char *limit;     /* how far it may grow */
    char *untouched; /* memory above both this and `top` is still zero */
    size_t initial_capacity;
};

struct heap {
    struct space spaces[SPACE_COUNT];
    uint32_t from;               /* the survivor space that is in use */
    uint32_t collecting;         /* nonzero while objects may be half moved */
    uint32_t tenuring_threshold; /* an object this old is promoted by the next young collection */
    ref_t young_start;           /* a reference at or above this is young */
    ref_t pending_references;    /* a root: the list that the reference handler takes */
};

extern struct heap heap;

static inline size_t space_used(const struct space *space)
{
    return LOAD_RELAXED(space->top) - space->start;
}

static inline size_t space_capacity(const struct space *space)
{
    return space->end - space->start;
}

static inline size_t space_max_capacity(const struct space *space)
{
    return space->limit - space->start;
}

static inline enum space_id heap_to_space_id(void)
{
    return SPACE_SURVIVOR_0 + SPACE_SURVIVOR_1 - heap.from;
}

static inline bool heap_is_young(ref_t ref)
{
    return ref >= heap.young_start;
}
