/* Inflated monitors: making them, finding them from a mark, and taking idle ones back. */
#pragma once

#include "vm/model/thread.h"

struct waiter_list {
    struct waiter *first, *last;
};

struct monitor {
    uint32_t latch; /* a futex: see monitors.c */
    uint32_t users; /* threads that are blocked on it or wait on it */
    uint64_t owner; /* a lock_id, or 0 */
    uint32_t depth; /* the times that the owner entered again */
    uint32_t index;
    ref_t object;
    /* The owner guards both lists. */
    struct waiter_list waiting, notified;
    struct monitor *next;
};

enum { LATCH_FREE, LATCH_HELD, LATCH_CONTENDED };

struct monitor *monitor_of_mark(uint64_t mark);
/* The object's monitor, which takes over a thin lock. It is the object's until the caller next may stop, and
 * for as long as it is held or has users. Does not stop. */
struct monitor *monitor_inflate(struct object *object);
