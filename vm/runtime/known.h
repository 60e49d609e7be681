/* The rows of model/jdk_table.def, on demand. Each returns NULL with an exception pending. */
#pragma once

#include "vm/model/jdk.h"
#include "vm/model/thread.h"

/* Loads and initializes the class. */
struct class *known_class(struct thread *self, enum known_class id);
/* Loads and initializes the method's class. */
struct method *known_method(struct thread *self, enum known_method id);
/* An instance on which no constructor has run. */
struct object *known_new(struct thread *self, enum known_class id);
