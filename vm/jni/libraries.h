/* Finding the C function of a native method, by the names that the JNI specification gives it. */
#pragma once

#include "agent/base/error.h"
#include "vm/model/thread.h"

bool libjava_load(struct error *err);

/* Returns NULL with an exception pending. */
void *native_function_find(struct thread *self, struct method *method);
