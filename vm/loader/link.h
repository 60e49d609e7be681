/* Linking and initialization (JVMS 5.4 and 5.5). Each fails with an exception pending. */
#pragma once

#include "vm/model/thread.h"

/* Verifies the class and builds its vtable. */
bool class_link(struct thread *self, struct class *class);
/* Links it too. Returns at once to the thread that is initializing it, so the class may not be ready. */
bool class_initialize(struct thread *self, struct class *class);

/* The method that a call of `resolved` runs on an instance of `receiver` (JVMS 5.4.6). Fails with
 * AbstractMethodError, IllegalAccessError or IncompatibleClassChangeError. */
struct method *class_select_method(struct thread *self, struct class *receiver, struct method *resolved);

/* HotSpot's AbstractMethodError for calling `resolved`; `receiver` may be NULL. Returns false. */
bool throw_abstract_method(struct thread *self, struct class *receiver, struct method *resolved);
/* HotSpot's IncompatibleClassChangeError for a receiver that lacks the interface. Returns false. */
bool throw_not_implemented(struct thread *self, struct class *receiver, struct class *interface);
/* HotSpot's ClassCastException, which names modules and loaders. Returns false. */
bool throw_class_cast(struct thread *self, struct class *class, struct class *target);

/* Whether a method of `class` with the same name and descriptor overrides `method` directly (JVMS 5.4.5). */
bool class_can_override(const struct class *class, const struct method *method);
