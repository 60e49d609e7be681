#include "vm/model/frame.h"

struct stack_walk stack_walk_start(const struct thread *thread)
{
    return (struct stack_walk){ .frame = thread->frame, .pc = thread->pc };
}

static void step_to_caller_frame(struct stack_walk *walk)
{
    walk->pc = frame_header(walk->frame)->return_pc;
    walk->frame = frame_caller(walk->frame);
}

bool stack_walk_next(struct stack_walk *walk)
{
    if (walk->scope != 0) {
        const struct scope *inlined = &walk->code->scopes[walk->scope];
        walk->bci = inlined->parent_bci;
        walk->scope = inlined->parent;
        walk->method = walk->code->scopes[walk->scope].method;
        return true;
    }
    if (walk->method)
        step_to_caller_frame(walk);
    while (!(walk->method = frame_header(walk->frame)->method)) {
        if (frame_header(walk->frame)->link == 0)
            return false;
        step_to_caller_frame(walk);
    }
    walk->bci = 0;
    walk->code = code_at(walk->method, walk->pc);
    if (walk->code) {
        const struct site *site = code_site_at(walk->code, walk->pc);
        walk->bci = site->bci;
        walk->scope = site->scope;
        walk->method = walk->code->scopes[site->scope].method;
    }
    return true;
}

static void visit_if_set(ref_t *slot, ref_visitor *visit, void *context)
{
    if (*slot)
        visit(slot, context);
}

static void visit_arguments(const struct method *method, union value *argument, ref_visitor *visit,
                            void *context)
{
    if (!method_is_static(method))
        visit_if_set(&argument++->ref, visit, context);
    for (const char *at = method->descriptor->text + 1; *at != ')'; argument++)
        if (descriptor_is_reference(descriptor_next(&at).chars[0]))
            visit_if_set(&argument->ref, visit, context);
}

static void visit_frame(union value *frame, const void *pc, ref_visitor *visit, void *context)
{
    const struct method *method = frame_header(frame)->method;
    if (!method)
        return;
    const struct code *code = code_at(method, pc);
    if (!code) {
        visit_arguments(method, frame, visit, context);
        return;
    }
    for (uint32_t at = code_site_at(code, pc)->refs; at; at = code->ref_nodes[at].next)
        visit_if_set(&frame[code->ref_nodes[at].reg].ref, visit, context);
}

void thread_visit_refs(struct thread *thread, ref_visitor *visit, void *context)
{
    ref_t *own[] = { &thread->exception, &thread->async_exception, &thread->object, &thread->monitor_object };
    for (size_t i = 0; i < COUNT_OF(own); i++)
        visit_if_set(own[i], visit, context);
    for (ref_t *slot = thread->handles; slot < thread->handles_top; slot++)
        visit_if_set(slot, visit, context);
    for (struct lock_record *record = thread->locks; record < thread->locks_top; record++)
        visit(&record->object, context);
    const void *pc = thread->pc;
    for (union value *frame = thread->frame; frame_header(frame)->link; frame = frame_caller(frame)) {
        visit_frame(frame, pc, visit, context);
        pc = frame_header(frame)->return_pc;
    }
}
