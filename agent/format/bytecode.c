#include "agent/format/bytecode.h"

enum {
#define X(name, length) LENGTH_##name = (length),
    OPERAND_FORMS(X)
#undef X
};

const struct bytecode_info bytecode_infos[256] = {
#define X(name, mnemonic, form, effect) { #mnemonic, effect, FORM_##form, LENGTH_##form },
    BYTECODES(X)
#undef X
};

/* Offsets wrap, so that a hostile one gives a target outside the method and no undefined behaviour. */
static int32_t target_of(int32_t pc, const uint8_t *offset)
{
    return (int32_t)((uint32_t)pc + load_be32(offset));
}

static unsigned switch_length(const struct classfile_code *code, unsigned pc)
{
    bool is_table = code->bytes[pc] == BC_TABLESWITCH;
    size_t operands = align_up(pc + 1, 4), cases = operands + (is_table ? 12 : 8);
    if (cases > code->length)
        return 0;
    int64_t count = (int32_t)load_be32(code->bytes + cases - 4);
    if (is_table)
        count += 1 - (int64_t)(int32_t)load_be32(code->bytes + operands + 4);
    if (count < is_table)
        return 0;
    uint64_t end = cases + count * (is_table ? 4 : 8);
    return end <= code->length ? end - pc : 0;
}

static unsigned wide_length(const struct classfile_code *code, unsigned pc)
{
    if (pc + 1 >= code->length)
        return 0;
    enum operand_form form = bytecode_infos[code->bytes[pc + 1]].form;
    return form == FORM_LOCAL ? 4 : form == FORM_IINC ? 6 : 0;
}

unsigned bytecode_length(const struct classfile_code *code, unsigned pc)
{
    const struct bytecode_info *info = &bytecode_infos[code->bytes[pc]];
    if (UNLIKELY(info->form == FORM_SWITCH))
        return switch_length(code, pc);
    unsigned length = info->form == FORM_WIDE ? wide_length(code, pc) : info->length;
    return pc + length <= code->length ? length : 0;
}

/* Each type has four short forms, for the first four local variables. */
static void fold_short_form(struct instruction *out, enum bytecode first_short, enum bytecode first_long)
{
    unsigned position = out->opcode - first_short;
    if (position < 5 * 4) {
        out->opcode = first_long + position / 4;
        out->index = position % 4;
    }
}

struct instruction bytecode_decode(const struct classfile_code *code, unsigned pc)
{
    const uint8_t *at = code->bytes + pc;
    const struct bytecode_info *info = &bytecode_infos[*at];
    struct instruction out = { .opcode = *at, .length = info->length };
    switch ((enum operand_form)info->form) {
    case FORM_NONE:
        fold_short_form(&out, BC_ILOAD_0, BC_ILOAD);
        fold_short_form(&out, BC_ISTORE_0, BC_ISTORE);
        break;
    case FORM_BYTE:
    case FORM_ARRAY_TYPE:
        out.value = (int8_t)at[1];
        break;
    case FORM_SHORT:
        out.value = (int16_t)load_be16(at + 1);
        break;
    case FORM_IINC:
        out.value = (int8_t)at[2];
        FALLTHROUGH;
    case FORM_LOCAL:
    case FORM_POOL8:
        out.index = at[1];
        break;
    case FORM_POOL_COUNT:
    case FORM_POOL_RANK:
        out.value = at[3];
        FALLTHROUGH;
    case FORM_POOL:
        out.index = load_be16(at + 1);
        if (*at == BC_LDC_W)
            out.opcode = BC_LDC;
        break;
    case FORM_BRANCH:
        out.value = (int32_t)pc + (int16_t)load_be16(at + 1);
        break;
    case FORM_BRANCH32:
        out.opcode = *at == BC_GOTO_W ? BC_GOTO : BC_JSR;
        out.value = target_of(pc, at + 1);
        break;
    case FORM_SWITCH:
        out.length = switch_length(code, pc);
        break;
    case FORM_WIDE:
        out.opcode = at[1];
        out.index = load_be16(at + 2);
        out.length = wide_length(code, pc);
        if (at[1] == BC_IINC)
            out.value = (int16_t)load_be16(at + 4);
        break;
    }
    return out;
}

struct bytecode_switch bytecode_switch(const struct classfile_code *code, unsigned pc)
{
    const uint8_t *operands = code->bytes + align_up(pc + 1, 4);
    struct bytecode_switch table = { .cases = operands + 8,
                                     .is_table = code->bytes[pc] == BC_TABLESWITCH,
                                     .pc = pc,
                                     .default_target = target_of(pc, operands),
                                     .count = load_be32(operands + 4) };
    if (table.is_table) {
        table.low = (int32_t)load_be32(operands + 4);
        table.count = load_be32(operands + 8) - (uint32_t)table.low + 1;
        table.cases += 4;
    }
    return table;
}

int32_t bytecode_switch_key(const struct bytecode_switch *table, uint32_t position)
{
    return (int32_t)(table->is_table ? table->low + position : load_be32(table->cases + 8 * position));
}

int32_t bytecode_switch_target(const struct bytecode_switch *table, uint32_t position)
{
    return target_of(table->pc, table->cases + (table->is_table ? 4 * position : 8 * position + 4));
}
