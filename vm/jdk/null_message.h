/* The helpful messages of NullPointerException (JEP 358). */
#pragma once

#include "vm/model/class.h"

/* What the instruction at `pc` could not do, and what was null. NULL when it cannot have thrown one, as when
 * the code made the exception itself. The caller frees the result. */
char *null_message(const struct method *method, unsigned pc);
