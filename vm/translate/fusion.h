/* Choosing fused handlers, and measuring which would be worth having. */
#pragma once

#include "vm/translate/ir.h"

/* Stands for an instruction that no fused handler may include. */
enum { UNFUSABLE = UINT16_MAX };

/* Sets `chosen[i]` to the fused handler that takes the fewest dispatches from `forms[i]` on, or leaves it. */
void fusion_choose(const uint16_t *forms, size_t count, handler_fn **chosen, struct arena *arena);

/* -XX:InstructionCountFile: puts a TALLY before each instruction. */
void tally_instrument(struct ir *ir);
/* Writes each instruction's count and form, a line each, in the order of the code. */
void tally_write(const char *path);

static inline uint16_t insn_form(const struct insn *insn)
{
    return insn->link || insn->opcode == OP_COUNT ? UNFUSABLE : FORM(insn->opcode, insn->variant);
}
