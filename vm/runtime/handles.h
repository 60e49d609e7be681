/* Scoped handles: where C code keeps references across a call that may stop. */
#pragma once

#include "vm/model/thread.h"

/* Does not stop. Null gives a handle too, whose slot can be set. */
static inline struct handle handle_new(struct thread *self, struct object *object)
{
    if (UNLIKELY(self->handles_top == self->handles_end))
        vm_fatal("a thread holds more than %td local references", self->handles_end - self->handles);
    *self->handles_top = ref_encode(object);
    return (struct handle){ self->handles_top++ };
}

static inline void handle_set(struct handle handle, struct object *object)
{
    *handle.slot = ref_encode(object);
}

struct handle_scope {
    struct thread *thread;
    ref_t *top;
};

static inline void handle_scope_end(struct handle_scope *scope)
{
    scope->thread->handles_top = scope->top;
}

/* Releases the handles made from here on, when the scope ends. A function gives its result as a raw pointer.
 */
#define HANDLE_SCOPE(self)           \
    UNUSED CLEANUP(handle_scope_end) \
    struct handle_scope handle_scope_ = { self, (self)->handles_top }
