#include "vm/translate/translator.h"

void push(struct translator *t, struct operand operand)
{
    if (t->stack.count == t->summaries.count)
        VECTOR_PUSH(&t->summaries, (struct stack_summary){ 0 });
    VECTOR_PUSH(&t->stack, operand);
}

struct operand constant_operand(char type, union value value)
{
    if (type == 'I' || type == 'F')
        value.j = value.i;
    return (struct operand){ .type = type, .is_constant = true, .value = value };
}

struct operand object_operand(struct object *object, ref_t *slot)
{
    struct operand operand = constant_operand('A', REF_VALUE(object));
    operand.slot = slot;
    operand.non_null = operand.exact = object != NULL;
    operand.class = object ? object_class(object) : NULL;
    return operand;
}

struct operand register_operand(char kind, uint16_t reg)
{
    char type = type_of_kind(kind);
    return (struct operand){ .type = type, .narrow = type == 'I' && kind != 'I' ? kind : 0, .reg = reg };
}

uint16_t claim_register(struct translator *t, uint32_t reg)
{
    t->too_large |= reg >= NO_HOME;
    t->ir.register_count = MAX(t->ir.register_count, reg + 1);
    return reg;
}

static bool reads(const struct operand *operand, uint32_t reg)
{
    return !operand->is_constant && operand->reg == reg;
}

uint32_t summarize_registers(struct translator *t)
{
    uint32_t count = t->valid_registers ? t->summaries.items[t->valid_registers - 1].registers : 0;
    for (; t->valid_registers < t->stack.count; t->valid_registers++) {
        const struct operand *operand = &t->stack.items[t->valid_registers];
        count = operand->is_constant ? count : MAX(count, operand->reg + 1U);
        t->summaries.items[t->valid_registers].registers = count;
    }
    return count;
}

uint32_t registers_in_use(struct translator *t)
{
    uint32_t count = summarize_registers(t);
    return MAX(count, t->top->first_temporary);
}

/* An activation's operands are the only ones that can be in its registers. */
bool stack_reads(struct translator *t, uint32_t reg)
{
    if (reg >= summarize_registers(t))
        return false;
    for (size_t i = t->stack.count; i-- > t->top->stack_base;)
        if (reads(&t->stack.items[i], reg))
            return true;
    return false;
}

static void rename_register(struct translator *t, uint16_t from, uint16_t to)
{
    for (size_t i = from < summarize_registers(t) ? t->top->stack_base : t->stack.count; i < t->stack.count;
         i++)
        if (reads(&t->stack.items[i], from))
            touch(t, i)->reg = to;
}

static uint32_t settled_register(const struct translator *t, size_t position)
{
    return t->top->first_temporary + position - t->top->stack_base;
}

static uint16_t free_temporary_from(struct translator *t, size_t position)
{
    uint32_t reg = settled_register(t, position);
    while (stack_reads(t, reg))
        reg++;
    return claim_register(t, reg);
}

uint16_t free_temporary(struct translator *t)
{
    return free_temporary_from(t, t->stack.count);
}

static void emit_copy(struct translator *t, uint16_t reg, struct operand from)
{
    struct insn insn = { .opcode = OP_MOVE, .a = reg, .b = from.reg, .has_result = true };
    if (from.is_constant && from.type == 'A' && from.value.ref) {
        insn.opcode = OP_CONST_REF;
        insn.word.pointer = from.slot ? from.slot : retain_object(t, operand_object(&from));
    } else if (from.is_constant) {
        insn.opcode = from.value.j == from.value.i ? OP_CONST : OP_CONST_WIDE;
        insn.x = from.value.i;
        insn.word.bits = from.value.bits;
    } else if (from.reg == reg) {
        return;
    }
    emit(t, insn);
}

static void place(struct translator *t, struct operand *operand, uint16_t reg)
{
    emit_copy(t, reg, *operand);
    touch(t, operand - t->stack.items)->is_constant = false;
    operand->reg = reg;
}

uint16_t use(struct translator *t, unsigned depth)
{
    struct operand *operand = peek(t, depth);
    if (operand->is_constant)
        place(t, operand, free_temporary_from(t, t->stack.count - 1 - depth));
    return operand->reg;
}

void evict(struct translator *t, uint16_t reg)
{
    if (!stack_reads(t, reg))
        return;
    uint16_t temporary = free_temporary(t);
    emit_copy(t, temporary, register_operand('I', reg));
    rename_register(t, reg, temporary);
}

/* Makes the instruction that has just produced `value` write to `reg` instead. */
static bool redirect_producer(struct translator *t, const struct operand *value, uint16_t reg)
{
    struct insn *last = t->out->count ? &VECTOR_LAST(t->out) : NULL;
    if (!last || !last->has_result || !reads(value, last->a) || last->a < t->top->first_temporary)
        return false;
    last->a = reg;
    /* After a `dup`, the copy that stays on the stack is in `reg` too. */
    rename_register(t, value->reg, reg);
    return true;
}

void pop_into(struct translator *t, uint16_t reg)
{
    struct operand value = pop(t);
    if (reads(&value, reg))
        return;
    if (stack_reads(t, reg)) {
        push(t, value);
        evict(t, reg);
        emit_copy(t, reg, pop(t));
    } else if (!redirect_producer(t, &value, reg)) {
        emit_copy(t, reg, value);
    }
}

void settle_stack(struct translator *t, unsigned kept)
{
    for (size_t i = t->top->stack_base; i + kept < t->stack.count; i++) {
        uint16_t reg = claim_register(t, settled_register(t, i));
        if (!reads(&t->stack.items[i], reg)) {
            evict(t, reg);
            place(t, &t->stack.items[i], reg);
        }
    }
}

/* The number of operands below `depth` that fill `words` of the JVM's stack. */
static unsigned operands_in(struct translator *t, unsigned depth, unsigned words)
{
    return words == 2 && descriptor_slots(peek(t, depth)->type) == 2 ? 1 : words;
}

static void duplicate(struct translator *t, unsigned copied_words, unsigned skipped_words)
{
    unsigned copied = operands_in(t, 0, copied_words), moved = copied + operands_in(t, copied, skipped_words);
    for (unsigned i = 0; i < copied; i++)
        push(t, *peek(t, copied - 1));
    struct operand *first = peek(t, moved + copied - 1);
    if (moved > copied) {
        memmove(first + copied, first, (moved - copied) * sizeof *first);
        memcpy(first, first + moved, copied * sizeof *first);
    }
}

void translate_stack_shuffle(struct translator *t, enum bytecode opcode)
{
    if (opcode == BC_POP || opcode == BC_POP2) {
        drop(t, operands_in(t, 0, opcode == BC_POP ? 1 : 2));
    } else if (opcode == BC_SWAP) {
        struct operand top = *peek(t, 0);
        *peek(t, 0) = *peek(t, 1);
        *peek(t, 1) = top;
    } else {
        duplicate(t, (opcode - BC_DUP) / 3 + 1, (opcode - BC_DUP) % 3);
    }
}
