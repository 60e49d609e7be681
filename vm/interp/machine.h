/* What an instruction's body works with.
 *
 * Each instruction's logic is one inline function, do_NAME, in the header of its family. It returns NULL to
 * go on to the next instruction. Otherwise it returns the handler to jump to: that of the instruction where
 * it has moved `ip`, or a slow path, which finds `ip` unchanged and every source in its register. HANDLER
 * strings bodies together, one for a plain handler and several for a fused one, and all of `struct machine`
 * ends up in machine registers. */
#pragma once

#include "vm/interp/slow_paths.h"
#include "vm/model/frame.h"

struct machine {
    const struct op *ip;
    union value *frame;
    struct thread *self;
    uint64_t accumulator;
    enum variant variant;
};

#define BODY(name) ALWAYS_INLINE handler_fn *do_##name(UNUSED struct machine *m)

ALWAYS_INLINE union value source(const struct machine *m, enum variant field, uint16_t reg)
{
    return m->variant == field ? (union value){ .bits = m->accumulator } : m->frame[reg];
}

/* The empty asm keeps the compiler from decoding with a 64-bit mask, which takes three more instructions. */
ALWAYS_INLINE ref_t source_ref(const struct machine *m)
{
    if (m->variant != VARIANT_B)
        return m->frame[m->ip->b].ref;
    ref_t ref = m->accumulator;
    __asm__("" : "+r"(ref));
    return ref;
}

#define SOURCE_A source(m, VARIANT_A, m->ip->a)
#define SOURCE_B source(m, VARIANT_B, m->ip->b)
#define SOURCE_C source(m, VARIANT_C, m->ip->c)

/* All 64 bits are stored, so that a load of any width can be forwarded from the store. */
ALWAYS_INLINE handler_fn *produce(struct machine *m, union value result)
{
    m->frame[m->ip->a].bits = m->accumulator = result.bits;
    return NULL;
}

ALWAYS_INLINE handler_fn *go_to(struct machine *m, const void *target)
{
    m->ip = target;
    handler_fn *handler = m->ip->handler;
    __builtin_assume(handler != NULL);
    return handler;
}

ALWAYS_INLINE handler_fn *branch_by(struct machine *m, int32_t distance)
{
    const char *target = (const char *)m->ip + distance;
    if (UNLIKELY(distance < LOAD_RELAXED(m->self->branch_limit))) {
        m->accumulator = (uintptr_t)target;
        return slow_branch;
    }
    return go_to(m, target);
}

enum {
#define OP(name, registers, words, flags) SIZE_OF_##name = sizeof(struct op) + (words) * sizeof(union word),
#include "vm/translate/ops.def"
#undef OP
};

#define MACHINE_BEGIN struct machine m = { ip, frame, self, accumulator, VARIANT_N }
#define MACHINE_JUMP(handler) MUSTTAIL return (handler)(m.ip, m.frame, m.self, m.accumulator)

#define STEP(name, variant_)                                             \
    {                                                                    \
        m.variant = VARIANT_##variant_;                                  \
        handler_fn *elsewhere = do_##name(&m);                           \
        if (elsewhere)                                                   \
            MACHINE_JUMP(elsewhere);                                     \
        m.ip = (const struct op *)((const char *)m.ip + SIZE_OF_##name); \
    }

#define HANDLER(id, steps)                 \
    static HANDLER_SIGNATURE(id)           \
    {                                      \
        MACHINE_BEGIN;                     \
        steps MACHINE_JUMP(m.ip->handler); \
    }
