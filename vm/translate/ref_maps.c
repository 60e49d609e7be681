/* Stack maps. A list holds the temporaries on the stack, top first, then the locals of each activation from
 * the innermost out. The collector must see each slot once, though several operands can name one register. */
#include "vm/translate/translator.h"

static uint32_t add_node(struct translator *t, uint16_t reg, uint32_t next)
{
    VECTOR_PUSH(&t->ir.ref_nodes, (struct ref_node){ next, reg });
    t->too_large |= t->ir.ref_nodes.count > MAX_TABLE_ENTRIES;
    return t->ir.ref_nodes.count - 1;
}

static void list_local(struct translator *t, struct activation *activation, uint32_t local)
{
    if (activation->homes[local] != NO_HOME)
        activation->ref_list = add_node(t, activation->homes[local], activation->ref_list);
}

static uint32_t local_refs(struct translator *t, struct activation *activation)
{
    if (!activation)
        return 0;
    if (activation->ref_list == NO_REFS) {
        activation->ref_list = local_refs(t, activation->caller);
        for (uint32_t word = 0; word < activation->flow.ref_words; word++)
            for (uint64_t bits = activation->refs[word]; bits; bits &= bits - 1)
                list_local(t, activation, word * 64 + __builtin_ctzll(bits));
    }
    return activation->ref_list;
}

void set_local_refs(struct translator *t, const uint64_t *refs)
{
    struct activation *activation = t->top;
    for (uint32_t word = 0; word < activation->flow.ref_words; word++) {
        if (activation->refs[word] != refs[word])
            activation->ref_list = NO_REFS;
        activation->refs[word] = refs[word];
    }
}

void set_local_ref(struct translator *t, uint16_t local, bool is_reference)
{
    struct activation *activation = t->top;
    if (bit_test(activation->refs, local) == is_reference)
        return;
    bit_assign(activation->refs, local, is_reference);
    if (is_reference && activation->ref_list != NO_REFS)
        list_local(t, activation, local);
    else
        activation->ref_list = NO_REFS;
}

static bool is_local(const struct activation *activation, uint16_t reg)
{
    while (reg < activation->first_register)
        activation = activation->caller;
    return reg < activation->first_temporary;
}

static bool is_listed_below(const struct translator *t, size_t position, uint16_t reg)
{
    if (position == 0 || reg >= t->summaries.items[position - 1].registers)
        return false;
    while (position-- > 0) {
        const struct operand *operand = &t->stack.items[position];
        if (!operand->is_constant && operand->reg == reg)
            return true;
    }
    return false;
}

static uint32_t list_operand(struct translator *t, size_t position, uint32_t below)
{
    const struct operand *operand = &t->stack.items[position];
    if (operand->type != 'A' || operand->is_constant || is_local(t->top, operand->reg) ||
        is_listed_below(t, position, operand->reg))
        return below;
    /* The last operand in this position often had the same list. */
    uint32_t earlier = t->summaries.items[position].refs;
    const struct ref_node *node = &t->ir.ref_nodes.items[earlier];
    return earlier && node->reg == operand->reg && node->next == below ? earlier
                                                                       : add_node(t, operand->reg, below);
}

uint32_t current_refs(struct translator *t)
{
    uint32_t list = local_refs(t, t->top);
    if (list != t->summarized_locals)
        t->valid_refs = 0;
    t->summarized_locals = list;
    summarize_registers(t);
    if (t->valid_refs > 0)
        list = t->summaries.items[t->valid_refs - 1].refs;
    for (; t->valid_refs < t->stack.count; t->valid_refs++)
        t->summaries.items[t->valid_refs].refs = list = list_operand(t, t->valid_refs, list);
    return list;
}
