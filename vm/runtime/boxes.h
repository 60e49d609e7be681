/* Primitive values in their wrapper objects. */
#pragma once

#include "vm/model/thread.h"

/* A new wrapper for a value of a primitive kind, or NULL with an exception pending. */
struct object *box_new(struct thread *self, char kind, union value value);
/* The kind that `box` wraps, with its value; or 0 when it is null or no wrapper. */
char box_open(const struct object *box, union value *value);
