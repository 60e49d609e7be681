/* The bodies of calls, returns and method entries. */
#pragma once

#include "vm/interp/call_sites.h"
#include "vm/interp/machine.h"
#include "vm/model/builtins.h"
#include "vm/translate/entry.h"

/* In place of a fixed number of arguments. */
enum { LISTED = MAX_DIRECT_ARGUMENTS + 1 };

static inline const uint16_t *listed_registers(const struct op *call)
{
    return (const uint16_t *)&call->words[2];
}

ALWAYS_INLINE const struct op *after_call(const struct op *call, unsigned count)
{
    size_t list_size = count == LISTED ? align_up(call->a * sizeof(uint16_t), sizeof(union word)) : 0;
    return (const struct op *)((const char *)listed_registers(call) + list_size);
}

ALWAYS_INLINE uint32_t call_result_register(const struct op *call)
{
    return call->words[1].bits >> 32;
}

ALWAYS_INLINE ref_t receiver_of(const struct machine *m, unsigned count)
{
    return count == LISTED ? m->frame[listed_registers(m->ip)[0]].ref : source_ref(m);
}

/* Returns the callee's frame. */
ALWAYS_INLINE union value *copy_arguments(const struct machine *m, unsigned count)
{
    union value *restrict callee = (union value *)((char *)m->frame + (uint32_t)m->ip->words[1].bits);
    if (count == LISTED) {
#pragma clang loop unroll(disable) vectorize(disable)
        for (unsigned i = 0, listed = m->ip->a; i < listed; i++)
            callee[i] = m->frame[listed_registers(m->ip)[i]];
        return callee;
    }
    if (count > 0)
        callee[0] = SOURCE_B;
    if (count > 1)
        callee[1] = SOURCE_A;
    if (count > 2)
        callee[2] = m->frame[m->ip->c];
    if (count > 3)
        callee[3] = m->frame[m->ip->d];
    return callee;
}

/* Begins `method` in the current frame, which holds its arguments. */
ALWAYS_INLINE handler_fn *begin_method(struct machine *m, struct method *method)
{
    frame_header(m->frame)->method = method;
    if (UNLIKELY((char *)m->frame > LOAD_RELAXED(m->self->call_limit)))
        return slow_entry;
    return go_to(m, LOAD_ACQUIRE(method->entry));
}

ALWAYS_INLINE handler_fn *enter_method(struct machine *m, struct method *method, union value *callee,
                                       unsigned count)
{
    struct frame_header *header = frame_header(callee);
    memcpy(&header->link, &m->ip->words[1], sizeof(union word));
    header->return_pc = after_call(m->ip, count);
    m->frame = callee;
    return begin_method(m, method);
}

ALWAYS_INLINE handler_fn *call_CALL(struct machine *m, unsigned count)
{
    return enter_method(m, m->ip->words[0].pointer, copy_arguments(m, count), count);
}

ALWAYS_INLINE handler_fn *call_CALL_VIRTUAL(struct machine *m, unsigned count)
{
    ref_t receiver = receiver_of(m, count);
    if (UNLIKELY(!receiver))
        return slow_null_pointer;
    return enter_method(m, object_class(ref_decode(receiver))->vtable[m->ip->words[0].bits],
                        copy_arguments(m, count), count);
}

ALWAYS_INLINE handler_fn *call_CALL_INTERFACE(struct machine *m, unsigned count)
{
    ref_t receiver = receiver_of(m, count);
    if (UNLIKELY(!receiver))
        return slow_null_pointer;
    struct method *method = itable_find(object_class(ref_decode(receiver)), m->ip->words[0].pointer);
    if (UNLIKELY(!method)) {
        m->accumulator = count;
        return slow_interface_call;
    }
    return enter_method(m, method, copy_arguments(m, count), count);
}

/* C code may borrow the registers where a profiler looks for the top frame, so the thread records it. */
ALWAYS_INLINE bool run_intrinsic(struct machine *m, intrinsic_fn *intrinsic, union value *args)
{
    enter_vm(m->self, m->ip, m->frame);
    bool done = intrinsic(m->self, args);
    leave_vm(m->self);
    return done;
}

ALWAYS_INLINE handler_fn *call_CALL_INTRINSIC(struct machine *m, unsigned count)
{
    struct method *method = m->ip->words[0].pointer;
    union value *callee = copy_arguments(m, count);
    if (UNLIKELY(!run_intrinsic(m, (intrinsic_fn *)method->entry->words[0].pointer, callee)))
        return enter_method(m, method, callee, count);
    m->frame[call_result_register(m->ip)].bits = m->accumulator = callee[0].bits;
    return count == LISTED ? go_to(m, after_call(m->ip, count)) : NULL;
}

#define CALL_BODY(family, suffix, count) \
    BODY(family##_##suffix)              \
    {                                    \
        return call_##family(m, count);  \
    }
#define CALL_BODIES(family) \
    CALL_BODY(family, 1, 1) \
    CALL_BODY(family, 2, 2) CALL_BODY(family, 3, 3) CALL_BODY(family, 4, 4) CALL_BODY(family, LIST, LISTED)

CALL_BODY(CALL, 0, 0)
CALL_BODIES(CALL)
CALL_BODIES(CALL_VIRTUAL)
CALL_BODIES(CALL_INTERFACE)
CALL_BODIES(CALL_INTRINSIC)

BODY(CALL_PROFILED)
{
    struct call_site *site = m->ip->words[0].pointer;
    if (!LOAD_ACQUIRE(site->is_plain))
        return slow_profiled_call;
    struct method *method = site->target;
    if (site->has_receiver) {
        ref_t receiver = receiver_of(m, LISTED);
        if (!receiver ||
            (site->dispatch != DISPATCH_DIRECT && !(method = call_site_repeat(site, ref_decode(receiver)))))
            return slow_profiled_call;
    }
    return enter_method(m, method, copy_arguments(m, LISTED), LISTED);
}

ALWAYS_INLINE handler_fn *return_value(struct machine *m, union value result)
{
    struct frame_header header = *frame_header(m->frame);
    m->frame = (union value *)((char *)m->frame - header.link);
    m->frame[header.result_register].bits = m->accumulator = result.bits;
    return go_to(m, header.return_pc);
}

BODY(RETURN)
{
    return return_value(m, SOURCE_B);
}

BODY(RETURN_VOID)
{
    const void *return_pc = frame_header(m->frame)->return_pc;
    m->frame = frame_caller(m->frame);
    return go_to(m, return_pc);
}

BODY(THROW)
{
    return source_ref(m) ? slow_throw : slow_null_pointer;
}

BODY(FIRST_CALL)
{
    return slow_first_call;
}

BODY(INTRINSIC)
{
    return run_intrinsic(m, (intrinsic_fn *)m->ip->words[0].pointer, m->frame) ? return_value(m, m->frame[0])
                                                                               : NULL;
}

BODY(NATIVE)
{
    return slow_native;
}

BODY(ABSTRACT)
{
    return slow_abstract;
}

BODY(INVOKE_BASIC)
{
    return begin_method(m, method_handle_entry(ref_decode(m->frame[0].ref)));
}

BODY(LINK_TO)
{
    return slow_link_to;
}

BODY(EXIT)
{
    return slow_exit;
}
