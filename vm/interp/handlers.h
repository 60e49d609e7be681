/* The tables that handlers.c and fused_handlers.c make. */
#pragma once

#include "vm/translate/ops.h"

extern handler_fn *const plain_handlers[OPCODE_COUNT * VARIANT_COUNT];
extern const struct fusion fused_handlers[];
extern const size_t fused_handler_count;
