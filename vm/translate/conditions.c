/* Conditional branches. The instructions test only "equal" and "less", so the other relations swap their
 * operands, or move a constant by one. */
#include "vm/translate/translator.h"

/* In the order of the bytecodes. */
enum relation { EQ, NE, LT, GE, GT, LE };

static enum relation mirrored(enum relation relation)
{
    static const enum relation mirrors[] = { EQ, NE, GT, LE, LT, GE };
    return mirrors[relation];
}

static bool holds(enum relation relation, int64_t left, int64_t right)
{
    const bool outcomes[] = { left == right, left != right, left<right, left >= right, left> right,
                              left <= right };
    return outcomes[relation];
}

static void decide(struct translator *t, bool taken)
{
    drop(t, 2);
    end_with_jump(t, taken ? 0 : 1);
}

static enum opcode integer_branch(char type, enum relation relation)
{
    static const uint16_t for_int[] = { OP_IF_EQ, OP_IF_NE, OP_IF_LT, OP_IF_GE };
    static const uint16_t for_long[] = { OP_IF_EQ_LONG, OP_IF_NE_LONG, OP_IF_LT_LONG, OP_IF_GE_LONG };
    return (type == 'J' ? for_long : for_int)[relation];
}

static bool is_small_constant(const struct operand *operand)
{
    if (!operand->is_constant)
        return false;
    return operand->type == 'A' ? !operand->value.ref
                                : operand->value.j >= INT16_MIN && operand->value.j < INT16_MAX;
}

static void branch_on_integers(struct translator *t, enum relation relation)
{
    if (!is_small_constant(peek(t, 0)) && (relation >= GT || is_small_constant(peek(t, 1)))) {
        translate_stack_shuffle(t, BC_SWAP);
        relation = mirrored(relation);
    }
    struct operand left = *peek(t, 1), right = *peek(t, 0);
    if (left.is_constant && right.is_constant) {
        decide(t, holds(relation, left.value.j, right.value.j));
    } else if (!is_small_constant(&right)) {
        end_with_branch(t, (struct insn){ .opcode = integer_branch(left.type, relation) }, 2);
    } else if (left.non_null) {
        decide(t, relation == NE);
    } else {
        int16_t bound = right.value.i + (relation >= GT);
        relation = relation == GT ? GE : relation == LE ? LT : relation;
        drop(t, 1);
        end_with_branch(t, (struct insn){ .opcode = integer_branch(left.type, relation) + 1, .a = bound }, 1);
    }
}

void translate_condition(struct translator *t, enum bytecode opcode)
{
    if (opcode == BC_IFNULL || opcode == BC_IFNONNULL) {
        push(t, object_operand(NULL, NULL));
        branch_on_integers(t, opcode - BC_IFNULL);
        return;
    }
    if (opcode <= BC_IFLE)
        push(t, constant_operand('I', INT_VALUE(0)));
    branch_on_integers(t, (opcode - BC_IFEQ) % 6);
}

/* When the comparison counts NaN as "less", "greater" is the test that NaN fails, and the other way round. */
static void branch_on_floats(struct translator *t, enum relation relation, bool nan_is_less)
{
    static const uint16_t for_float[] = { OP_IF_EQ_FLOAT,     OP_IF_NE_FLOAT,     OP_IF_LT_FLOAT,
                                          OP_IF_NOT_LT_FLOAT, OP_IF_NOT_LE_FLOAT, OP_IF_LE_FLOAT };
    if (nan_is_less) {
        translate_stack_shuffle(t, BC_SWAP);
        relation = mirrored(relation);
    }
    enum opcode opcode =
        for_float[relation] + (peek(t, 0)->type == 'D' ? OP_IF_EQ_DOUBLE - OP_IF_EQ_FLOAT : 0);
    end_with_branch(t, (struct insn){ .opcode = opcode }, 2);
}

void translate_comparison(struct translator *t, enum bytecode opcode)
{
    struct activation *activation = t->top;
    enum bytecode next = activation->next <= activation->block->last ? activation->next->opcode : BC_NOP;
    if (next < BC_IFEQ || next > BC_IFLE)
        translate_binary(t, OP_ORDER_LONG + opcode - BC_LCMP, 'I');
    else if (opcode == BC_LCMP)
        branch_on_integers(t, next - BC_IFEQ);
    else
        branch_on_floats(t, next - BC_IFEQ, opcode == BC_FCMPL || opcode == BC_DCMPL);
}
