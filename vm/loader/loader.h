/* Loading classes (JVMS 5.3). A function that returns a pointer gives NULL with an exception pending. */
#pragma once

#include "agent/base/error.h"
#include "agent/base/vector.h"
#include "vm/model/thread.h"

/* Totals since the start. They count neither arrays nor primitives. Bytes are those of class files. */
struct loader_statistics {
    int64_t loaded, unloaded, loaded_bytes, unloaded_bytes;
    int64_t nanos; /* spent in parsing and laying out */
};

extern struct loader_statistics loader_statistics;

/* Opens the JDK's image and the other places where boot classes lie. */
bool loader_init(struct error *err);
/* Loads Object, Class and String, and makes the primitive classes, their arrays and all their mirrors. */
bool loader_bootstrap(struct thread *self);

/* The record of a ClassLoader, made on first use; null gives the boot loader. Does not stop. */
struct loader *loader_of(struct object *class_loader);

/* The ClassLoader, or null. */
static inline struct object *loader_object(const struct loader *loader)
{
    return loader->object ? ref_decode(*loader->object) : NULL;
}

/* Whether it resolves names as the boot or the platform loader. */
bool loader_is_privileged(const struct loader *loader);

/* Loads a class or array class by its internal name. A missing one is a NoClassDefFoundError. */
struct class *class_load(struct thread *self, struct loader *loader, const struct symbol *name);
struct class *class_load_boot(struct thread *self, const struct symbol *name);
/* As a reference in `user` would: through its loader, and past the security manager with its domain. */
struct class *class_load_for(struct thread *self, struct class *user, const struct symbol *name);
/* The same for any text and with no translation of errors: a loader's ClassNotFoundException stays pending,
 * and nothing is pending when it just gave no such class. `user` may be NULL. */
struct class *class_try_load(struct thread *self, struct loader *loader, struct utf8 name,
                             struct class *user);
/* The class of any field descriptor, or of "V". */
struct class *class_load_type(struct thread *self, struct loader *loader, struct utf8 descriptor);
struct class *class_array_of(struct thread *self, struct class *component);

/* The class, no array, that `loader` has defined or been asked for by that name; or NULL. Does not stop. */
struct class *class_find_loaded(struct loader *loader, const struct symbol *name);

/* The UTF8 constant `index` of the class's file. It lives as long as the class. Does not stop. */
const struct symbol *class_symbol(const struct class *class, uint16_t index);

/* Copies that live as long as the loader. Neither stops. */
void *loader_copy(struct loader *loader, const void *bytes, size_t size);
const char *loader_strdup(struct loader *loader, const char *text);

/* Keeps `other` loaded for as long as `loader` is. Does not stop. */
void loader_keep_alive(struct loader *loader, const struct class *other);

/* For upcalls.unload. Frees the loader's arena, roots and classes. */
void loader_unload(struct loader *loader);
