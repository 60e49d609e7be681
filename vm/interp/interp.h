/* The interpreter. docs/interpreter.md gives the design. */
#pragma once

#include "vm/model/thread.h"

/* Hands the handlers to the translator, and fills in the interpreter's upcalls. */
void interp_init(void);
/* Once the first classes are loaded, before any Java code runs. */
void interp_note_array_classes(void);

/* What array stores compare with. */
extern uint32_t boolean_array_index, object_array_index;
