/* A handler for each form of each instruction. */
#include "vm/interp/handlers.h"

#include "vm/interp/ops_calls.h"
#include "vm/interp/ops_compute.h"
#include "vm/interp/ops_objects.h"

#define VARIANTS__(each, name) each(name, N)
#define VARIANTS_A_ VARIANTS__
#define VARIANTS__B(each, name) each(name, N) each(name, B)
#define VARIANTS_A_B VARIANTS__B
#define VARIANTS_A_BC(each, name) VARIANTS__B(each, name) each(name, C)
#define VARIANTS__BA(each, name) VARIANTS__B(each, name) each(name, A)
#define VARIANTS__BCA(each, name) VARIANTS_A_BC(each, name) each(name, A)

#define DEFINE(name, variant) HANDLER(op_##name##_##variant, STEP(name, variant))
#define OP(name, registers, words, flags) VARIANTS_##registers(DEFINE, name)
#include "vm/translate/ops.def"
#undef OP

#define LIST(name, variant) [FORM(OP_##name, VARIANT_##variant)] = op_##name##_##variant,
handler_fn *const plain_handlers[OPCODE_COUNT * VARIANT_COUNT] = {
#define OP(name, registers, words, flags) VARIANTS_##registers(LIST, name)
#include "vm/translate/ops.def"
#undef OP
};
