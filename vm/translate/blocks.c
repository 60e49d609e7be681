/* The order of blocks, and the edges between them. Blocks that have never run go to the end of the code. */
#include "vm/translate/translator.h"

bool activation_init(struct translator *t, struct activation *activation, struct method *method)
{
    *activation = (struct activation){ .method = method, .weight = 1 };
    if (!flow_analyze(&activation->flow, method, &t->arena))
        return false;
    if (!method->profile)
        method->profile = profile_create(method, &activation->flow);
    activation->profile = method->profile;
    return true;
}

static uint32_t run_count(const struct activation *activation, uint32_t block)
{
    return activation->profile->blocks[block].count;
}

double block_weight(const struct translator *t)
{
    const struct activation *activation = t->top;
    uint32_t entries = run_count(activation, 0);
    if (t->out == &t->cold_insns)
        return 0;
    return activation->weight *
           (entries ? (double)run_count(activation, activation->block - activation->flow.blocks) / entries
                    : 1);
}

/* A method that has never run itself has no cold blocks. */
static bool has_never_run(const struct activation *activation, uint32_t block)
{
    return run_count(activation, block) == 0 && run_count(activation, 0) > 0;
}

/* Notes the stack on an edge. A block with one predecessor inherits all that is known; for the others the
 * stack has been settled. */
static label_t reach(struct translator *t, uint32_t index, const struct operand *stack, uint32_t depth)
{
    struct activation *activation = t->top;
    struct block_state *state = &activation->states[index];
    if (state->status != BLOCK_UNREACHED)
        return state->label;
    bool cold = activation->hot_blocks_done || has_never_run(activation, index);
    *state = (struct block_state){ new_label(t), cold ? BLOCK_PENDING_COLD : BLOCK_PENDING, depth };
    t->too_large |= (t->saved_operands += depth) > MAX_TABLE_ENTRIES;
    if (t->too_large)
        return state->label;
    if (depth > 0)
        state->stack = arena_copy(&t->arena, stack, depth * sizeof *stack);
    for (uint32_t i = 0; i < depth && activation->flow.blocks[index].predecessor_count > 1; i++)
        state->stack[i] = (struct operand){ .type = stack[i].type, .reg = stack[i].reg };
    activation->lowest_pending[cold] = MIN(activation->lowest_pending[cold], index);
    return state->label;
}

static label_t reach_successor(struct translator *t, uint32_t successor, unsigned operands)
{
    uint32_t base = t->top->stack_base, depth = t->stack.count - base - operands;
    return reach(t, t->top->block->successors[successor], depth ? t->stack.items + base : NULL, depth);
}

static const struct block *successor_block(const struct translator *t, uint32_t successor)
{
    return &t->top->flow.blocks[t->top->block->successors[successor]];
}

static void settle_for_successors(struct translator *t, unsigned operands)
{
    for (uint32_t i = 0; i < t->top->block->successor_count; i++) {
        if (successor_block(t, i)->predecessor_count > 1) {
            settle_stack(t, operands);
            return;
        }
    }
}

/* Returning in place of a jump to a return saves the jump, and keeps a constant result a constant. */
static bool is_lone_return(const struct translator *t, const struct block *block)
{
    const struct activation *activation = t->top;
    return block->predecessor_count > 1 &&
           activation->states[block - activation->flow.blocks].status == BLOCK_UNREACHED &&
           bytecode_is_return(activation->flow.code->bytes[block->start]) && !activation->flow.has_monitors &&
           !(activation->method->access & ACC_SYNCHRONIZED);
}

void end_with_jump(struct translator *t, uint32_t successor)
{
    const struct block *target = successor_block(t, successor);
    if (is_lone_return(t, target)) {
        t->top->flow.return_count++;
        t->top->bci = target->start;
        translate_return(t);
        return;
    }
    if (target->predecessor_count > 1)
        settle_stack(t, 0);
    emit_jump(t, reach_successor(t, successor, 0));
    t->reachable = false;
}

void end_with_branch(struct translator *t, struct insn branch, unsigned operands)
{
    settle_for_successors(t, operands);
    branch.b = use(t, operands - 1);
    if (operands == 2)
        branch.a = use(t, 0);
    drop(t, operands);
    branch.consumes_temporary = branch.b >= t->top->first_temporary && !stack_reads(t, branch.b);
    branch.label = reach_successor(t, 0, 0);
    emit(t, branch);
    emit_jump(t, reach_successor(t, 1, 0));
    t->reachable = false;
}

static uint32_t successor_for_key(const struct bytecode_switch *table, int32_t key)
{
    for (uint32_t i = 0; i < table->count; i++)
        if (bytecode_switch_key(table, i) == key)
            return i + 1;
    return 0;
}

void translate_switch(struct translator *t)
{
    struct bytecode_switch table = bytecode_switch(t->top->flow.code, t->top->bci);
    if (peek(t, 0)->is_constant) {
        end_with_jump(t, successor_for_key(&table, pop(t).value.i));
        return;
    }
    settle_for_successors(t, 1);
    struct ir_switch *cases = ARENA_NEW(&t->arena, struct ir_switch);
    int32_t *keys = ARENA_ARRAY(&t->arena, int32_t, table.count);
    *cases = (struct ir_switch){ table.low, keys, ARENA_ARRAY(&t->arena, label_t, table.count) };
    for (uint32_t i = 0; i < table.count; i++) {
        keys[i] = bytecode_switch_key(&table, i);
        cases->targets[i] = reach_successor(t, i + 1, 1);
    }
    emit(t, (struct insn){ .opcode = table.is_table ? OP_TABLE_SWITCH : OP_LOOKUP_SWITCH,
                           .b = peek(t, 0)->reg,
                           .label = reach_successor(t, 0, 1),
                           .count = table.count,
                           .cases = cases });
    t->reachable = false;
}

static uint32_t list_catches(struct translator *t, const struct block *block)
{
    if (block->handler_count == 0)
        return 0;
    uint32_t list = t->ir.catches.count;
    struct operand exception = register_operand('L', claim_register(t, t->top->first_temporary));
    for (const struct handler_edge *edge = block->handlers; edge < block->handlers + block->handler_count;
         edge++)
        VECTOR_PUSH(&t->ir.catches, (struct catch_clause){ reach(t, edge->block, &exception, 1),
                                                           edge->catch_type, exception.reg });
    VECTOR_PUSH(&t->ir.catches, (struct catch_clause){ NO_CATCH });
    return list;
}

static void begin_block(struct translator *t, uint32_t index, bool cold)
{
    struct activation *activation = t->top;
    const struct block *block = activation->block = &activation->flow.blocks[index];
    struct block_state *state = &activation->states[index];
    state->status = BLOCK_DONE;
    activation->bci = block->start;
    set_local_refs(t, block->refs);
    drop(t, t->stack.count - activation->stack_base);
    for (uint32_t i = 0; i < state->depth; i++)
        push(t, state->stack[i]);
    t->out = cold || activation->cold ? &t->cold_insns : &t->ir.insns;
    t->reachable = true;
    t->block_counted = false;
    if (index > 0 || block->predecessor_count > 1)
        emit_label(t, state->label);
    if (!activation->caller)
        t->catches = list_catches(t, block);
    bool can_transfer =
        !activation->caller && block->is_loop_header && block->predecessor_count > 1 && state->depth == 0;
    if (can_transfer && is_optimizing(t))
        VECTOR_PUSH(&t->ir.loop_entries,
                    (struct loop_entry){ state->label, &activation->profile->blocks[index].entry });
    if (cold || !is_optimizing(t))
        emit_count(t, can_transfer);
}

struct instruction take_instruction(struct activation *activation)
{
    activation->bci = activation->next_bci;
    activation->next_bci += activation->next->length;
    return *activation->next++;
}

/* The jump may become a backward one, where Thread.stop throws. A monitor's handler must then be tried only
 * if the monitor is held, so after entering or leaving one the next block's handlers apply. */
static void fall_through(struct translator *t)
{
    enum bytecode last = t->top->block->last->opcode;
    if (last == BC_MONITORENTER || last == BC_MONITOREXIT)
        t->catches = list_catches(t, successor_block(t, 0));
    end_with_jump(t, 0);
}

static void translate_block(struct translator *t, uint32_t index, bool cold)
{
    struct activation *activation = t->top;
    begin_block(t, index, cold);
    activation->next_bci = activation->block->start;
    activation->next = activation->block->first;
    while (t->reachable && !t->too_large && activation->next <= activation->block->last)
        translate_instruction(t, take_instruction(activation));
    if (t->reachable && !t->too_large)
        fall_through(t);
}

bool has_pending_blocks(struct activation *activation, bool cold)
{
    uint32_t *lowest = &activation->lowest_pending[cold];
    while (*lowest < activation->flow.block_count &&
           activation->states[*lowest].status != (cold ? BLOCK_PENDING_COLD : BLOCK_PENDING))
        ++*lowest;
    return *lowest < activation->flow.block_count;
}

void activation_run(struct translator *t, struct activation *activation)
{
    activation->states = ARENA_ARRAY(&t->arena, struct block_state, activation->flow.block_count);
    reach(t, 0, NULL, 0);
    while (!t->too_large) {
        bool cold = !has_pending_blocks(activation, false);
        if (cold && !has_pending_blocks(activation, true))
            return;
        activation->hot_blocks_done = cold;
        translate_block(t, activation->lowest_pending[cold], cold);
    }
}
