/* The heap, as the rest of the VM allocates from it. */
#pragma once

#include "agent/base/error.h"
#include "vm/model/thread.h"

/* Reserves the heap as the flags say. */
bool heap_init(struct error *err);

/* Zero-filled memory for an object of `size` bytes, or NULL when the thread's buffer lacks the room. Does not
 * stop. The caller fills in the header before it next may stop. */
static inline struct object *heap_allocate_fast(struct thread *self, size_t size)
{
    char *top = self->tlab.top;
    if (UNLIKELY(size > (size_t)(self->tlab.end - top)))
        return NULL;
    self->tlab.top = top + size;
    return (struct object *)top;
}

/* The same, but collects when it must. NULL means that the heap is exhausted: `*why` is then the message for
 * the OutOfMemoryError. The object may lie in the old generation. */
struct object *heap_allocate_slow(struct thread *self, size_t size, const char **why);

/* Gives up the thread's buffer, as it exits. */
void heap_retire_tlab(struct thread *self);

/* `before` runs at the start of every collection's safepoint. `visit` then reports strong roots. */
struct root_source {
    void (*before)(void);
    void (*visit)(ref_visitor *visit, void *context);
};

/* Adds to what the collector finds by itself: threads, loaders and the stores of model/ref_store.h. */
void heap_add_root_source(struct root_source source);
