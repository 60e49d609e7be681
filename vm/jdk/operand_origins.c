#include "vm/jdk/operand_origins.h"

#include "agent/format/bytecode.h"

enum { MEMORY_LIMIT = 16 * MIB };

struct search {
    const struct method *method;
    const struct classfile_code *code;
    struct arena *arena;
    struct operands **before;
    bool grew;
};

static unsigned words_in(const char *kinds, const char *end)
{
    unsigned words = 0;
    for (; kinds < end; kinds++)
        words += descriptor_slots(*kinds);
    return words;
}

struct stack_effect stack_effect_at(const struct method *method, unsigned pc)
{
    const struct classfile *file = method->holder->file;
    struct instruction at = bytecode_decode(&method->file->code, pc);
    const char *effect = bytecode_infos[at.opcode].effect, *arrow = strchr(effect, '>');
    if (arrow)
        return (struct stack_effect){ words_in(effect, arrow), words_in(arrow + 1, strchr(arrow, '\0')) };
    if (at.opcode == BC_MULTIANEWARRAY)
        return (struct stack_effect){ at.value, 1 };
    if (at.opcode < BC_GETSTATIC || at.opcode > BC_INVOKEDYNAMIC)
        return (struct stack_effect){ 0, at.opcode == BC_LDC2_W ? 2 : 1 };

    const char *descriptor = classfile_member_descriptor(file, at.index).chars;
    unsigned receiver =
        at.opcode >= BC_GETFIELD && at.opcode != BC_INVOKESTATIC && at.opcode != BC_INVOKEDYNAMIC;
    if (at.opcode == BC_GETSTATIC || at.opcode == BC_GETFIELD)
        return (struct stack_effect){ receiver, descriptor_slots(descriptor[0]) };
    if (at.opcode == BC_PUTSTATIC || at.opcode == BC_PUTFIELD)
        return (struct stack_effect){ receiver + descriptor_slots(descriptor[0]), 0 };
    return (struct stack_effect){ receiver + descriptor_parameter_slots(descriptor),
                                  descriptor_slots(descriptor_return_type(descriptor).chars[0]) };
}

static size_t operands_size(unsigned depth)
{
    return sizeof(struct operands) + depth * sizeof(int32_t);
}

static void flow_to(struct search *search, unsigned pc, const struct operands *state)
{
    if (pc >= search->code->length)
        return;
    struct operands *known = search->before[pc];
    if (!known) {
        search->before[pc] = arena_copy(search->arena, state, operands_size(state->depth));
        search->grew = true;
        return;
    }
    known->written_locals |= state->written_locals;
    for (unsigned i = 0; i < MIN(known->depth, state->depth); i++)
        if (known->origins[i] != state->origins[i])
            known->origins[i] = NO_ORIGIN;
}

/* For pop to swap: the words popped, then those pushed, counted from the deepest one popped. */
static const char *const shuffles[] = {
    "1", "2", "100", "2101", "32012", "20101", "312012", "4230123", "210"
};

/* False when the code is unverified and breaks its own limits. */
static bool apply(const struct search *search, unsigned pc, struct instruction at, struct operands *state)
{
    const char *shuffle = at.opcode >= BC_POP && at.opcode <= BC_SWAP ? shuffles[at.opcode - BC_POP] : NULL;
    if (at.opcode == BC_CHECKCAST)
        shuffle = "10";
    struct stack_effect effect = shuffle ? (struct stack_effect){ shuffle[0] - '0', strlen(shuffle + 1) }
                                         : stack_effect_at(search->method, pc);
    if (effect.popped > state->depth ||
        state->depth - effect.popped + effect.pushed > search->code->max_stack)
        return false;
    state->depth -= effect.popped;
    int32_t popped[4];
    if (shuffle)
        memcpy(popped, state->origins + state->depth, effect.popped * sizeof *popped);
    for (unsigned i = 0; i < effect.pushed; i++)
        state->origins[state->depth++] = shuffle ? popped[shuffle[1 + i] - '0'] : (int32_t)pc;
    if (at.opcode >= BC_ISTORE && at.opcode <= BC_ASTORE && at.index < 64)
        state->written_locals |= (effect.popped == 2 ? UINT64_C(3) : UINT64_C(1)) << at.index;
    return true;
}

static void follow(struct search *search, unsigned pc, struct operands *state)
{
    struct instruction at = bytecode_decode(search->code, pc);
    memcpy(state, search->before[pc], operands_size(search->before[pc]->depth));
    if (!apply(search, pc, at, state))
        return;
    if (bytecode_infos[at.opcode].form == FORM_BRANCH)
        flow_to(search, at.value, state);
    if (bytecode_infos[at.opcode].form == FORM_SWITCH) {
        struct bytecode_switch table = bytecode_switch(search->code, pc);
        flow_to(search, table.default_target, state);
        for (uint32_t i = 0; i < table.count; i++)
            flow_to(search, bytecode_switch_target(&table, i), state);
    }
    state->depth -= at.opcode == BC_JSR;
    if (bytecode_falls_through(at.opcode))
        flow_to(search, pc + at.length, state);
}

struct operands **operand_origins(const struct method *method, unsigned goal, struct arena *arena)
{
    const struct classfile_code *code = &method->file->code;
    struct search search = { method, code, arena, ARENA_ARRAY(arena, struct operands *, code->length) };
    struct operands *state = arena_alloc(arena, operands_size(code->max_stack + 1));
    flow_to(&search, 0, state);
    state->origins[state->depth++] = NO_ORIGIN;
    for (unsigned i = 0; i < code->handler_count; i++)
        flow_to(&search, code->handlers[i].handler_pc, state);

    while (search.grew) {
        search.grew = false;
        for (unsigned pc = 0, length; pc < code->length && (length = bytecode_length(code, pc));
             pc += length) {
            if ((pc == goal && search.before[pc]) || arena->used > MEMORY_LIMIT)
                return search.before;
            if (search.before[pc])
                follow(&search, pc, state);
        }
    }
    return search.before;
}
