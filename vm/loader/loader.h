/* Loading classes (JVMS 5.3). A function that returns a pointer gives NULL with an exception pending. */
#pragma once

#include "agent/base/error.h"
#include "vm/model/thread.h"

/* Opens the JDK's image and the other places where boot classes lie. */
bool loader_init(struct error *err);
/* Loads Object, Class and String, and makes the primitive classes, their arrays and all their mirrors. */
bool loader_bootstrap(struct thread *self);

/* The record of a ClassLoader, made on first use; null gives the boot loader. Does not stop. */
struct loader *loader_of(struct object *class_loader);

/* Loads a class or array class by its internal name. A missing one is a NoClassDefFoundError. */
struct class *class_load(struct thread *self, struct loader *loader, const struct symbol *name);
struct class *class_load_boot(struct thread *self, const struct symbol *name);
/* The class of any field descriptor, or of "V". */
struct class *class_load_type(struct thread *self, struct loader *loader, struct utf8 descriptor);
struct class *class_array_of(struct thread *self, struct class *component);

/* For upcalls.unload. */
void loader_unload(struct loader *loader);
