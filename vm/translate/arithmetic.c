/* Arithmetic and conversions, with constants folded or built into the instruction. */
#include "vm/translate/translator.h"

static union value compute(enum opcode opcode, union value b, union value c)
{
#define X(name, member, expression) \
    case OP_##name:                 \
        return compute_##name(b, c);
    switch (opcode) {
        INTEGER_OPERATIONS(X)
        DIVISIONS(X)
        BINARY_OPERATIONS(X)
        UNARY_OPERATIONS(X)
    default:
        vm_fatal("%s is no arithmetic", op_name(opcode));
    }
#undef X
}

static void fold(struct translator *t, enum opcode opcode, unsigned operands, char type)
{
    union value result = compute(opcode, peek(t, operands - 1)->value, peek(t, 0)->value);
    drop(t, operands);
    push(t, constant_operand(type, result));
}

void translate_unary(struct translator *t, enum opcode opcode, char kind)
{
    if (peek(t, 0)->is_constant)
        fold(t, opcode, 1, type_of_kind(kind));
    else
        emit_value(t, (struct insn){ .opcode = opcode, .b = use(t, 0) }, 1, kind);
}

static bool has_constant_twin(enum opcode opcode)
{
    return opcode <= OP_REM_LONG;
}

static bool is_division(enum opcode opcode)
{
    return op_has(opcode, OP_THROWS);
}

static bool leaves_unchanged(enum opcode opcode, int64_t constant)
{
    bool is_shift = opcode >= OP_SHL_INT && opcode <= OP_ROTATE_LONG;
    if (is_shift || opcode == OP_ADD || opcode == OP_OR || opcode == OP_XOR)
        return constant == 0;
    return opcode == OP_MUL && constant == 1;
}

void translate_binary(struct translator *t, enum opcode opcode, char type)
{
    if (op_is_commutative(opcode) && peek(t, 1)->is_constant)
        translate_stack_shuffle(t, BC_SWAP);
    struct operand right = *peek(t, 0);
    bool is_safe_constant = right.is_constant && !(is_division(opcode) && right.value.j == 0);
    if (is_safe_constant && peek(t, 1)->is_constant) {
        fold(t, opcode, 2, type);
    } else if (is_safe_constant && leaves_unchanged(opcode, right.value.j)) {
        drop(t, 1);
    } else if (is_safe_constant && has_constant_twin(opcode) && right.value.j == right.value.i) {
        emit_value(t, (struct insn){ .opcode = opcode + 1, .b = use(t, 1), .x = right.value.i }, 2, type);
    } else {
        uint16_t b = use(t, 1), c = use(t, 0);
        emit_value(t, (struct insn){ .opcode = opcode, .b = b, .c = c }, 2, type);
    }
}

static void translate_subtraction(struct translator *t, char type)
{
    if (peek(t, 0)->is_constant) {
        *peek(t, 0) = constant_operand(type, LONG_VALUE(-peek(t, 0)->value.j));
        translate_binary(t, OP_ADD, type);
    } else {
        translate_stack_shuffle(t, BC_SWAP);
        translate_binary(t, OP_SUB_FROM, type);
    }
}

static void with_constant(struct translator *t, enum opcode opcode, int32_t constant)
{
    char type = peek(t, 0)->type;
    push(t, constant_operand(type, LONG_VALUE(constant)));
    translate_binary(t, opcode, type);
}

void translate_narrowing(struct translator *t, char kind)
{
    if (peek(t, 0)->narrow == kind || peek(t, 0)->narrow == 'Z')
        return;
    if (kind == 'Z' || kind == 'C')
        with_constant(t, OP_AND, kind == 'Z' ? 1 : UINT16_MAX);
    else
        translate_unary(t, kind == 'B' ? OP_INT_TO_BYTE : OP_INT_TO_SHORT, kind);
    peek(t, 0)->narrow = kind;
}

void translate_arithmetic(struct translator *t, enum bytecode opcode)
{
    static const uint16_t operations[] = {
        [BC_IADD] = OP_ADD,
        [BC_LADD] = OP_ADD,
        [BC_FADD] = OP_ADD_FLOAT,
        [BC_DADD] = OP_ADD_DOUBLE,
        [BC_FSUB] = OP_SUB_FLOAT,
        [BC_DSUB] = OP_SUB_DOUBLE,
        [BC_IMUL] = OP_MUL,
        [BC_LMUL] = OP_MUL,
        [BC_FMUL] = OP_MUL_FLOAT,
        [BC_DMUL] = OP_MUL_DOUBLE,
        [BC_IDIV] = OP_DIV_INT,
        [BC_LDIV] = OP_DIV_LONG,
        [BC_FDIV] = OP_DIV_FLOAT,
        [BC_DDIV] = OP_DIV_DOUBLE,
        [BC_IREM] = OP_REM_INT,
        [BC_LREM] = OP_REM_LONG,
        [BC_FREM] = OP_REM_FLOAT,
        [BC_DREM] = OP_REM_DOUBLE,
        [BC_FNEG] = OP_NEG_FLOAT,
        [BC_DNEG] = OP_NEG_DOUBLE,
        [BC_ISHL] = OP_SHL_INT,
        [BC_LSHL] = OP_SHL_LONG,
        [BC_ISHR] = OP_SHR_INT,
        [BC_LSHR] = OP_SHR_LONG,
        [BC_IUSHR] = OP_USHR_INT,
        [BC_LUSHR] = OP_USHR_LONG,
        [BC_IAND] = OP_AND,
        [BC_LAND] = OP_AND,
        [BC_IOR] = OP_OR,
        [BC_LOR] = OP_OR,
        [BC_IXOR] = OP_XOR,
        [BC_LXOR] = OP_XOR,
        [BC_I2L] = OP_INT_TO_LONG,
        [BC_I2F] = OP_INT_TO_FLOAT,
        [BC_I2D] = OP_INT_TO_DOUBLE,
        [BC_L2F] = OP_LONG_TO_FLOAT,
        [BC_L2D] = OP_LONG_TO_DOUBLE,
        [BC_F2I] = OP_FLOAT_TO_INT,
        [BC_F2L] = OP_FLOAT_TO_LONG,
        [BC_F2D] = OP_FLOAT_TO_DOUBLE,
        [BC_D2I] = OP_DOUBLE_TO_INT,
        [BC_D2L] = OP_DOUBLE_TO_LONG,
        [BC_D2F] = OP_DOUBLE_TO_FLOAT,
    };
    char result = strchr(bytecode_infos[opcode].effect, '>')[1];
    if (opcode == BC_ISUB || opcode == BC_LSUB)
        translate_subtraction(t, result);
    else if (opcode == BC_INEG || opcode == BC_LNEG)
        with_constant(t, OP_SUB_FROM, 0);
    else if (opcode == BC_L2I)
        reinterpret(t, 'I');
    else if (opcode >= BC_I2B)
        translate_narrowing(t, "BCS"[opcode - BC_I2B]);
    else if (op_infos[operations[opcode]].registers & READS_C)
        translate_binary(t, operations[opcode], result);
    else
        translate_unary(t, operations[opcode], result);
}

void reinterpret(struct translator *t, char type)
{
    struct operand *top = peek(t, 0);
    *top = top->is_constant ? constant_operand(type, top->value) : register_operand(type, top->reg);
}
