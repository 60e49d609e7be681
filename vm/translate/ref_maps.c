/* Stack maps. A list holds the temporaries on the stack, top first, then the locals of each activation from
 * the innermost out. The collector must see each slot once, though several operands can name one register. */
#include "vm/translate/translator.h"

static uint32_t add_node(struct translator *t, uint16_t reg, uint32_t next)
{
    VECTOR_PUSH(&t->ir.ref_nodes, (struct ref_node){ next, reg });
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

/* Reuses the node that the last list had at this height, if it is the same. */
static uint32_t stack_node(struct translator *t, size_t height, uint16_t reg, uint32_t next)
{
    if (height == t->stack_nodes.count)
        VECTOR_PUSH(&t->stack_nodes, 0);
    uint32_t *node = &t->stack_nodes.items[height];
    if (*node == 0 || t->ir.ref_nodes.items[*node].reg != reg || t->ir.ref_nodes.items[*node].next != next)
        *node = add_node(t, reg, next);
    return *node;
}

uint32_t current_refs(struct translator *t)
{
    static bool listed[UINT16_MAX + 1];
    uint32_t list = local_refs(t, t->top);
    size_t height = 0;
    VECTOR_FOREACH (operand, &t->stack) {
        if (operand->type == 'A' && !operand->is_constant && !listed[operand->reg] &&
            !is_local(t->top, operand->reg)) {
            listed[operand->reg] = true;
            list = stack_node(t, height++, operand->reg, list);
        }
    }
    while (height > 0)
        listed[t->ir.ref_nodes.items[t->stack_nodes.items[--height]].reg] = false;
    return list;
}
