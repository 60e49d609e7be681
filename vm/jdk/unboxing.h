/* How reflection converts values: unboxing, then widening (JLS 5.1.2). Each fails with
 * IllegalArgumentException. */
#pragma once

#include "vm/model/thread.h"

bool widen_value(struct thread *self, union value *value, char from, char to);
bool unbox_value(struct thread *self, const struct object *box, char to, union value *value);
bool throw_type_mismatch(struct thread *self);
