/* References held outside the heap and the stacks. A slot keeps its address until it is released.
 * A zeroed store is empty and ready. Safe from any thread; no safepoint. */
#pragma once

#include "vm/model/object.h"
#include "vm/platform/mutex.h"

struct ref_chunk {
    struct ref_chunk *next;
    uint32_t used, capacity;
    ref_t slots[]; /* a released slot holds null */
};

struct ref_store {
    struct mutex lock;
    struct ref_chunk *chunks;
    ref_t **released;
    size_t released_count, released_capacity;
};

/* The slot may be assigned directly afterwards. */
ref_t *ref_store_add(struct ref_store *store, struct object *object);
void ref_store_release(struct ref_store *store, ref_t *slot);
bool ref_store_owns(struct ref_store *store, const ref_t *slot);
void ref_store_deinit(struct ref_store *store);

/* Called with each slot that holds an object. */
typedef void ref_visitor(ref_t *slot, void *context);

void ref_store_visit(struct ref_store *store, ref_visitor *visit, void *context);

/* Roots of the VM itself, and JNI's global references. The weak ones are cleared with phantom references. */
extern struct ref_store vm_roots, vm_weak_roots, jni_globals, jni_weak_globals;
