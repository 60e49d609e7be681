/* Java frames. The stack grows upward, and a frame is known by the address of its first register:
 *
 *     ... caller's registers | header | arguments, other locals, temporaries | header | callee's ...
 *                                     ^ frame
 *
 * Where C calls Java there is an entry frame, which has no method. The lowest frame is one, with a link of 0.
 */
#pragma once

#include "vm/model/code.h"
#include "vm/model/thread.h"

struct frame_header {
    struct method *method;
    const void *return_pc;    /* the caller's pc */
    uint32_t link;            /* the distance down to the caller's frame, in bytes */
    uint32_t result_register; /* the caller's */
};

enum { FRAME_HEADER_SLOTS = sizeof(struct frame_header) / sizeof(union value) };

static inline struct frame_header *frame_header(const union value *frame)
{
    return (struct frame_header *)frame - 1;
}

static inline union value *frame_caller(const union value *frame)
{
    return (union value *)((char *)frame - frame_header(frame)->link);
}

/* Walks the calls on a stack from the top, inlined ones too. The thread is the caller or is stopped:
 *
 *     for (struct stack_walk walk = stack_walk_start(thread); stack_walk_next(&walk);)
 *
 * A walk may be kept while its thread calls Java, and goes on afterwards. */
struct stack_walk {
    struct method *method;
    unsigned bci;
    union value *frame; /* shared by the calls that were inlined into it */
    unsigned scope;     /* 0 for the call that owns the frame */
    const struct code *code;
    const void *pc;
};

struct stack_walk stack_walk_start(const struct thread *thread);
bool stack_walk_next(struct stack_walk *walk);

/* Visits every reference that a stopped thread holds: in frames, handles, lock records and its own fields. */
void thread_visit_refs(struct thread *thread, ref_visitor *visit, void *context);
