#include "vm/translate/ops.h"

struct handler_table handlers;

const struct op_info op_infos[OPCODE_COUNT] = {
#define OP(name, registers, words, flags) { REGISTERS_##registers, words, flags },
#include "vm/translate/ops.def"
#undef OP
};

const char *op_name(enum opcode opcode)
{
    static const char names[OPCODE_COUNT][24] = {
#define OP(name, registers, words, flags) #name,
#include "vm/translate/ops.def"
#undef OP
    };
    return names[opcode];
}

enum opcode op_for_load(enum opcode first, char kind)
{
    switch (kind_size(kind)) {
    case 1:
        return first;
    case 2:
        return first + (kind == 'C' ? OP_LOAD_U16 : OP_LOAD_I16) - OP_LOAD_I8;
    case 4:
        return first + OP_LOAD_32 - OP_LOAD_I8;
    default:
        return first + OP_LOAD_64 - OP_LOAD_I8;
    }
}

struct field_access op_for_field(const struct field *field, bool store)
{
    /* Every load is an acquire on x86, so a volatile one needs nothing more. */
    if (!store)
        return (struct field_access){ op_for_load(OP_LOAD_I8, field->kind), field->offset };
    if (field->access & ACC_VOLATILE)
        return (struct field_access){ OP_STORE_VOLATILE, field->kind << VOLATILE_KIND_SHIFT | field->offset };
    enum opcode plain = OP_STORE_8 + __builtin_ctz(kind_size(field->kind));
    return (struct field_access){ field->kind == 'L'   ? OP_STORE_REF
                                  : field->kind == 'Z' ? OP_STORE_BOOLEAN
                                                       : plain,
                                  field->offset };
}

enum opcode op_negation(enum opcode opcode)
{
#define PAIR(name, negation, expression) \
    case OP_##name:                      \
        return OP_##negation;            \
    case OP_##negation:                  \
        return OP_##name;
#define PAIRS(name, negation, expression) PAIR(name, negation, ) PAIR(name##_IMM, negation##_IMM, )
    switch (opcode) {
        INTEGER_CONDITIONS(PAIRS)
        FLOAT_CONDITIONS(PAIR)
    default:
        return OPCODE_COUNT;
    }
}
