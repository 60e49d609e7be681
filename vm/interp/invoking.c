/* The calls and entries that need C code. */
#include "agent/base/alloc.h"
#include "vm/interp/call_sites.h"
#include "vm/interp/resume.h"
#include "vm/loader/link.h"
#include "vm/model/upcalls.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/monitors.h"
#include "vm/translate/translate.h"

NOINLINE static void prepare_entry(struct thread *self, struct method *method)
{
    if (method_install_stub(method) || translate_first(method))
        return;
    AUTO_FREE char *name = method_java_name(method);
    throw_new(self, KNOWN_internal_error,
              "%s is too large to translate: it has too many operands, handlers or subroutines", name);
}

OUT_OF_LINE(slow_first_call)
{
    struct method *method = frame_header(frame)->method;
    enter_vm(self, ip, frame);
    prepare_entry(self, method);
    RESUME(LOAD_ACQUIRE(method->entry), 0);
}

static union value run_native(struct thread *self, builtin_fn *builtin, union value *frame)
{
    struct method *method = frame_header(frame)->method;
    bool synchronized = method->access & ACC_SYNCHRONIZED;
    if (synchronized &&
        !monitor_enter(
            self, (struct handle){ method_is_static(method) ? method->holder->mirror : &frame->ref }, frame))
        return NO_VALUE;
    ref_t *handles_top = self->handles_top;
    union value result = builtin ? builtin(self, frame) : upcalls.call_native(self, method, frame);
    self->handles_top = handles_top;
    if (synchronized)
        monitor_exit_frame(self, frame);
    return result;
}

OUT_OF_LINE(slow_native)
{
    enter_vm(self, ip, frame);
    union value result = run_native(self, ip->words[0].pointer, frame);
    deliver_async_exception(self);
    if (exception_pending(self))
        UNWIND();
    leave_vm(self);
    CONTINUE_WITH(return_value(&m, result));
}

static struct method *profiled_target(struct thread *self, const struct op *ip, const union value *frame)
{
    struct call_site *site = ip->words[0].pointer;
    struct method *target = LOAD_ACQUIRE(site->target);
    if (UNLIKELY(!target) && !(target = call_site_link(self, site)))
        return NULL;
    if (UNLIKELY(!class_is_initialized(target->holder)) && method_is_static(target) &&
        !class_initialize(self, target->holder))
        return NULL;
    if (!site->is_plain && !site->has_appendix && call_site_is_settled(site))
        STORE_RELEASE(site->is_plain, true);
    if (!site->has_receiver)
        return target;
    struct object *receiver = ref_decode(frame[listed_registers(ip)[0]].ref);
    if (UNLIKELY(!receiver)) {
        throw_null_pointer(self);
        return NULL;
    }
    if (site->dispatch == DISPATCH_DIRECT && !site->required_class)
        return target;
    return call_site_select(self, site, object_class(receiver));
}

ALWAYS_INLINE handler_fn *enter_with_appendix(struct machine *m, struct method *method)
{
    const struct call_site *site = m->ip->words[0].pointer;
    union value *callee = copy_arguments(m, LISTED);
    if (site->has_appendix)
        callee[m->ip->a] = INT_VALUE(*site->appendix);
    return enter_method(m, method, callee, LISTED);
}

OUT_OF_LINE(slow_profiled_call)
{
    enter_vm(self, ip, frame);
    struct method *method = profiled_target(self, ip, frame);
    if (!method)
        UNWIND();
    leave_vm(self);
    CONTINUE_WITH(enter_with_appendix(&m, method));
}

/* The number of arguments is in the accumulator. */
SLOW_PATH(slow_interface_call)
{
    enter_vm(self, ip, frame);
    struct object *receiver = ref_decode(frame[accumulator == LISTED ? listed_registers(ip)[0] : ip->b].ref);
    struct method *method =
        select_method(self, object_class(receiver), ip->words[0].pointer, DISPATCH_INTERFACE);
    if (!method)
        UNWIND();
    leave_vm(self);
    CONTINUE_WITH(enter_method(&m, method, copy_arguments(&m, accumulator), accumulator));
}

OUT_OF_LINE(slow_link_to)
{
    struct method *method =
        member_name_method(ref_decode(frame[frame_header(frame)->method->arg_count - 1].ref));
    if (ip->x != REF_INVOKE_STATIC) {
        enter_vm(self, ip, frame);
        if (!frame->ref)
            throw_null_pointer(self);
        else if (ip->x != REF_INVOKE_SPECIAL)
            method = select_method(self, object_class(ref_decode(frame->ref)), method, dispatch_for(method));
        if (exception_pending(self))
            UNWIND();
        leave_vm(self);
    }
    CONTINUE_WITH(begin_method(&m, method));
}

OUT_OF_LINE(slow_exit)
{
    return accumulator;
}
