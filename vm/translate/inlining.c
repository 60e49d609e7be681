/* Which calls to inline, and how their returns rejoin the caller. Nothing here is ever undone: a guess is
 * guarded, and the real call stays beside it. */
#include "vm/model/builtins.h"
#include "vm/model/jdk.h"
#include "vm/translate/translator.h"

/* Sizes are in bytes of bytecode that has run. */
enum {
    TRIVIAL_SIZE = 12, /* no larger than the call */
    SMALL_SIZE = 40,
    HOT_SIZE = 130,
    LARGEST_METHOD = 500, /* with what has not run */
    INLINED_BUDGET = 1500,
    FORCED_BUDGET = 20000,
    MAX_DEPTH = 8,
    MAX_FORCED_DEPTH = 40,
};

/* Calls for each entry of the outermost method. */
static const double RARE = 0.02, FREQUENT = 0.4;

static uint32_t size_that_ran(const struct activation *callee)
{
    uint32_t size = 0;
    for (uint32_t i = 0; i < callee->flow.block_count; i++)
        if (callee->profile->blocks[i].count > 0)
            size += callee->flow.blocks[i].end - callee->flow.blocks[i].start;
    return size;
}

static bool has_hot_loop(const struct activation *callee)
{
    for (uint32_t i = 0; i < callee->flow.block_count; i++)
        if (callee->flow.blocks[i].is_loop_header &&
            callee->profile->blocks[i].count > 8 * callee->profile->blocks[0].count)
            return true;
    return false;
}

static bool is_active(const struct translator *t, const struct method *method)
{
    for (const struct activation *activation = t->top; activation; activation = activation->caller)
        if (activation->method == method)
            return true;
    return false;
}

/* Handlers and locks belong to whole frames, and access control reads a privileged frame's arguments. */
static bool can_inline(struct method *method)
{
    if (method == jdk_methods[KNOWN_access_controller_execute] ||
        method == jdk_methods[KNOWN_access_controller_execute_throwing])
        return false;
    return !(method->access & (ACC_NATIVE | ACC_ABSTRACT | ACC_SYNCHRONIZED)) &&
           !(method->hints & METHOD_DONT_INLINE) && method->file->code.handler_count == 0 &&
           !builtin_find(method);
}

static uint32_t size_limit(const struct translator *t, bool guarded)
{
    double weight = block_weight(t);
    if (weight < RARE || t->inlined_size > INLINED_BUDGET)
        return guarded || weight == 0 ? 0 : TRIVIAL_SIZE;
    return weight < FREQUENT ? SMALL_SIZE : HOT_SIZE;
}

bool should_inline(struct translator *t, struct activation *callee, struct method *method, bool guarded)
{
    bool forced = method->hints & (METHOD_FORCE_INLINE | METHOD_LAMBDA_FORM) && block_weight(t) > 0;
    if (!can_inline(method) || t->inlined_size > FORCED_BUDGET ||
        t->top->inline_depth >= (forced ? MAX_FORCED_DEPTH : MAX_DEPTH))
        return false;
    uint32_t limit = size_limit(t, guarded), length = method->file->code.length;
    if (!method->profile ||
        (!forced && (limit == 0 || length > MIN(limit * 5, LARGEST_METHOD) || is_active(t, method))))
        return false;
    if (!activation_init(t, callee, method) || callee->flow.has_monitors)
        return false;
    return forced || (size_that_ran(callee) <= limit && !has_hot_loop(callee));
}

void inline_body(struct translator *t, struct activation *callee, struct inline_exit *exit)
{
    struct activation *caller = t->top;
    insn_list *out = t->out;
    bool counted = t->block_counted;
    callee->caller = caller;
    callee->exit = exit;
    callee->scope = t->ir.scopes.count;
    callee->inline_depth = caller->inline_depth + 1;
    callee->stack_base = t->stack.count;
    callee->first_register = exit->reg + 1;
    callee->cold = out == &t->cold_insns;
    callee->weight = block_weight(t);
    VECTOR_PUSH(&t->ir.scopes, (struct scope){ callee->method, caller->scope, caller->bci });
    t->inlined_size += callee->method->file->code.length;
    t->top = callee;
    locals_init(t, callee);
    activation_run(t, callee);
    drop(t, t->stack.count - callee->stack_base);
    t->top = caller;
    t->out = out;
    t->block_counted = counted;
}

void leave_to_exit(struct translator *t, struct inline_exit *exit, bool has_result)
{
    if (has_result) {
        struct operand result = { .type = peek(t, 0)->type, .reg = exit->reg };
        pop_into(t, exit->reg);
        push(t, exit->result = result);
    }
    emit_jump(t, exit->label);
    drop(t, has_result);
    exit->paths++;
    exit->is_jumped_to = true;
}

void inline_return(struct translator *t)
{
    struct activation *callee = t->top;
    struct inline_exit *exit = callee->exit;
    bool has_result = callee->method->result != 'V', more_hot_code = has_pending_blocks(callee, false);
    bool may_return_again =
        callee->flow.return_count > 1 && (more_hot_code || has_pending_blocks(callee, true));
    if (exit->shared || exit->paths > 0 || may_return_again) {
        leave_to_exit(t, exit, has_result);
        return;
    }
    /* The only path out hands over all that is known of its result, and needs no jump if it comes last. */
    if (has_result)
        exit->result = *peek(t, 0);
    exit->paths++;
    exit->is_jumped_to =
        more_hot_code || (t->out == &t->cold_insns && (!callee->cold || has_pending_blocks(callee, true)));
    if (exit->is_jumped_to)
        emit_jump(t, exit->label);
}

void arrive_at_exit(struct translator *t, struct inline_exit *exit, struct call_shape shape)
{
    drop(t, shape.argument_count);
    t->reachable = exit->paths > 0;
    if (exit->is_jumped_to)
        emit_label(t, exit->label);
    if (shape.result == 'V' || !t->reachable)
        return;
    if (!exit->result.is_constant && exit->result.type == 'I' && !exit->result.narrow)
        exit->result.narrow = register_operand(shape.result, 0).narrow;
    push(t, exit->result);
}
