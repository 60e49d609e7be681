#include "vm/translate/flow.h"

struct builder {
    struct flow *flow;
    struct arena *arena;
    uint32_t *block_at; /* by pc; while blocks are being found, nonzero marks a start */
    uint32_t handler_edge_count;
    bool has_subroutines;
};

static bool is_branch(enum bytecode opcode)
{
    return bytecode_infos[opcode].form == FORM_BRANCH;
}

static bool is_switch(enum bytecode opcode)
{
    return bytecode_infos[opcode].form == FORM_SWITCH;
}

static void mark_start(struct builder *b, uint32_t pc)
{
    if (pc < b->flow->code->length && !b->block_at[pc]) {
        b->block_at[pc] = 1;
        b->flow->block_count++;
    }
}

static void mark_targets(struct builder *b, uint32_t pc, struct instruction instruction)
{
    if (is_branch(instruction.opcode)) {
        mark_start(b, instruction.value);
    } else if (is_switch(instruction.opcode)) {
        struct bytecode_switch table = bytecode_switch(b->flow->code, pc);
        mark_start(b, table.default_target);
        for (uint32_t i = 0; i < table.count; i++)
            mark_start(b, bytecode_switch_target(&table, i));
    } else if (bytecode_falls_through(instruction.opcode)) {
        return;
    }
    mark_start(b, pc + instruction.length);
}

static void find_starts(struct builder *b)
{
    struct flow *flow = b->flow;
    const struct classfile_code *code = flow->code;
    mark_start(b, 0);
    struct instruction *decoded = ARENA_ARRAY(b->arena, struct instruction, code->length);
    flow->instructions = decoded;
    for (uint32_t pc = 0; pc < code->length;) {
        struct instruction instruction = *decoded++ = bytecode_decode(code, pc);
        mark_targets(b, pc, instruction);
        flow->call_count += bytecode_is_call(instruction.opcode);
        flow->has_monitors |= instruction.opcode == BC_MONITORENTER || instruction.opcode == BC_MONITOREXIT;
        b->has_subroutines |= instruction.opcode == BC_JSR;
        if (bytecode_is_store(instruction.opcode))
            flow->local_count = MAX(flow->local_count, instruction.index + 2U);
        pc += instruction.length;
    }
    for (unsigned i = 0; i < code->handler_count; i++) {
        mark_start(b, code->handlers[i].start_pc);
        mark_start(b, code->handlers[i].end_pc);
        mark_start(b, code->handlers[i].handler_pc);
    }
}

static void make_blocks(struct builder *b)
{
    struct flow *flow = b->flow;
    flow->blocks = ARENA_ARRAY(b->arena, struct block, flow->block_count);
    struct block *block = flow->blocks;
    const struct instruction *instruction = block->first = flow->instructions;
    for (uint32_t pc = 0; pc < flow->code->length; pc = block->end, instruction++) {
        if (pc > 0 && b->block_at[pc])
            *++block = (struct block){ .start = pc, .first = instruction };
        b->block_at[pc] = block - flow->blocks;
        block->last = instruction;
        block->end = pc + instruction->length;
    }
}

static void link_successors(struct builder *b, struct block *block)
{
    const struct classfile_code *code = b->flow->code;
    struct instruction last = *block->last;
    struct bytecode_switch table = is_switch(last.opcode) ? bytecode_switch(code, block->end - last.length)
                                                          : (struct bytecode_switch){ 0 };
    block->successors = ARENA_ARRAY(b->arena, uint32_t, table.count + 2);
    if (is_branch(last.opcode) || is_switch(last.opcode))
        block->successors[block->successor_count++] =
            b->block_at[is_switch(last.opcode) ? table.default_target : last.value];
    for (uint32_t i = 0; i < table.count; i++)
        block->successors[block->successor_count++] = b->block_at[bytecode_switch_target(&table, i)];
    if (bytecode_falls_through(last.opcode) && block->end < code->length)
        block->successors[block->successor_count++] = b->block_at[block->end];
}

static bool covers(const struct classfile_handler *handler, const struct block *block)
{
    return handler->start_pc <= block->start && block->start < handler->end_pc;
}

static void link_handlers(struct builder *b, struct block *block)
{
    const struct classfile_code *code = b->flow->code;
    unsigned count = 0;
    for (unsigned i = 0; i < code->handler_count; i++)
        count += covers(&code->handlers[i], block);
    if (count > 0)
        block->handlers = ARENA_ARRAY(b->arena, struct handler_edge, count);
    for (const struct classfile_handler *handler = code->handlers; block->handler_count < count; handler++)
        if (covers(handler, block))
            block->handlers[block->handler_count++] =
                (struct handler_edge){ b->block_at[handler->handler_pc], handler->catch_type };
}

struct ref_analysis {
    struct flow *flow;
    struct arena *arena;
    uint64_t *current, *always; /* `always`: references before every instruction of the block */
    bool *stale;
    uint32_t lowest_stale;
};

static void flow_into(struct ref_analysis *r, uint32_t index, const uint64_t *refs)
{
    struct block *block = &r->flow->blocks[index];
    uint64_t changed = !block->refs;
    if (!block->refs)
        block->refs = arena_copy(r->arena, refs, r->flow->ref_words * sizeof *refs);
    for (uint32_t i = 0; i < r->flow->ref_words; i++) {
        changed |= block->refs[i] & ~refs[i];
        block->refs[i] &= refs[i];
    }
    if (changed) {
        r->stale[index] = true;
        r->lowest_stale = MIN(r->lowest_stale, index);
    }
}

static bool is_wide_store(enum bytecode opcode)
{
    return opcode == BC_LSTORE || opcode == BC_DSTORE;
}

static void apply_store(uint64_t *refs, struct instruction store)
{
    bit_assign(refs, store.index, store.opcode == BC_ASTORE);
    if (is_wide_store(store.opcode))
        bit_assign(refs, store.index + 1, false);
}

static void propagate_block(struct ref_analysis *r, const struct block *block)
{
    size_t size = r->flow->ref_words * sizeof(uint64_t);
    memcpy(r->current, block->refs, size);
    memcpy(r->always, block->refs, size);
    for (const struct instruction *instruction = block->first; instruction <= block->last; instruction++) {
        if (bytecode_is_store(instruction->opcode)) {
            apply_store(r->current, *instruction);
            if (instruction->opcode != BC_ASTORE && instruction != block->last)
                apply_store(r->always, *instruction);
        }
    }
    for (uint32_t i = 0; i < block->successor_count; i++)
        flow_into(r, block->successors[i], r->current);
    for (uint32_t i = 0; i < block->handler_count; i++)
        flow_into(r, block->handlers[i].block, r->always);
}

static void find_refs(struct flow *flow, const struct method *method, struct arena *arena)
{
    struct ref_analysis r = { flow, arena, ARENA_ARRAY(arena, uint64_t, flow->ref_words),
                              ARENA_ARRAY(arena, uint64_t, flow->ref_words),
                              ARENA_ARRAY(arena, bool, flow->block_count) };
    unsigned local = 0;
    if (!method_is_static(method))
        bit_assign(r.current, local++, true);
    for (const char *at = method->descriptor->text + 1; *at != ')';) {
        char kind = descriptor_next(&at).chars[0];
        bit_assign(r.current, local, descriptor_is_reference(kind));
        local += descriptor_slots(kind);
    }
    flow->parameter_refs = arena_copy(arena, r.current, flow->ref_words * sizeof *r.current);
    flow_into(&r, 0, r.current);
    while (r.lowest_stale < flow->block_count) {
        uint32_t index = r.lowest_stale++;
        if (r.stale[index]) {
            r.stale[index] = false;
            propagate_block(&r, &flow->blocks[index]);
        }
    }
}

static void count_stores(struct flow *flow, const struct block *block)
{
    for (const struct instruction *instruction = block->first; instruction <= block->last; instruction++) {
        if (instruction->opcode == BC_IINC)
            flow->stores[instruction->index] = 2;
        else if (bytecode_is_store(instruction->opcode))
            flow->stores[instruction->index] = MIN(flow->stores[instruction->index] + 1, 2);
    }
    flow->return_count += bytecode_is_return(block->last->opcode);
}

static void count_edges(struct flow *flow, const struct block *block)
{
    for (uint32_t i = 0; i < block->successor_count; i++) {
        struct block *successor = &flow->blocks[block->successors[i]];
        successor->predecessor_count++;
        successor->is_loop_header |= successor->start <= block->start;
    }
    for (uint32_t i = 0; i < block->handler_count; i++)
        flow->blocks[block->handlers[i].block].predecessor_count += 2;
}

bool flow_analyze(struct flow *flow, const struct method *method, struct arena *arena)
{
    *flow = (struct flow){ .code = &method->file->code };
    flow->local_count = !method_is_static(method) + descriptor_parameter_slots(method->descriptor->text);
    struct builder b = { flow, arena, ARENA_ARRAY(arena, uint32_t, flow->code->length) };
    find_starts(&b);
    make_blocks(&b);
    for (struct block *block = flow->blocks; block < flow->blocks + flow->block_count; block++) {
        link_successors(&b, block);
        link_handlers(&b, block);
        if ((b.handler_edge_count += block->handler_count) > MAX_TABLE_ENTRIES)
            return false;
    }
    if (b.has_subroutines && !flow_expand_subroutines(flow, arena))
        return false;
    flow->ref_words = flow->local_count / 64 + 1;
    find_refs(flow, method, arena);
    flow->stores = ARENA_ARRAY(arena, uint8_t, flow->local_count);
    flow->blocks[0].predecessor_count = 1;
    for (struct block *block = flow->blocks; block < flow->blocks + flow->block_count; block++) {
        if (block->refs) {
            count_edges(flow, block);
            count_stores(flow, block);
        }
    }
    return true;
}
