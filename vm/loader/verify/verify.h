/* The bytecode verifier (JVMS 4.10). */
#pragma once

#include "vm/model/thread.h"

/* May load classes. Fails with VerifyError, with ClassFormatError for a malformed table, or with what loading
 * threw. */
bool class_verify(struct thread *self, struct class *class);
