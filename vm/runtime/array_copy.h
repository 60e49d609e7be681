/* System.arraycopy. */
#pragma once

#include "vm/model/thread.h"

/* Copies when every check passes. Returns false, having copied nothing, when it might throw.
 * Does not stop. */
bool array_try_copy(struct object *from, int32_t from_index, struct object *to, int32_t to_index,
                    int32_t count);
/* Copies, or throws as System.arraycopy does. */
bool array_copy(struct thread *self, struct object *from, int32_t from_index, struct object *to,
                int32_t to_index, int32_t count);
