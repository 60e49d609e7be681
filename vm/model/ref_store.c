#include "vm/model/ref_store.h"

#include "agent/base/vector.h"

enum { FIRST_CHUNK_SLOTS = 12, LARGEST_CHUNK_SLOTS = 4096 };

struct ref_store vm_roots, vm_weak_roots, jni_globals, jni_weak_globals;

static ref_t *fresh_slot(struct ref_store *store)
{
    struct ref_chunk *chunk = store->chunks;
    if (!chunk || chunk->used == chunk->capacity) {
        uint32_t capacity = chunk ? MIN(chunk->capacity * 2, LARGEST_CHUNK_SLOTS) : FIRST_CHUNK_SLOTS;
        chunk = must_alloc(1, sizeof *chunk + capacity * sizeof(ref_t));
        chunk->capacity = capacity;
        chunk->next = store->chunks;
        store->chunks = chunk;
    }
    return &chunk->slots[chunk->used++];
}

ref_t *ref_store_add(struct ref_store *store, struct object *object)
{
    MUTEX_SCOPE(&store->lock);
    ref_t *slot = store->released_count ? store->released[--store->released_count] : fresh_slot(store);
    *slot = ref_encode(object);
    return slot;
}

void ref_store_release(struct ref_store *store, ref_t *slot)
{
    MUTEX_SCOPE(&store->lock);
    *slot = 0;
    store->released =
        vector_make_room(store->released, &store->released_capacity, store->released_count + 1, sizeof slot);
    store->released[store->released_count++] = slot;
}

bool ref_store_owns(struct ref_store *store, const ref_t *slot)
{
    MUTEX_SCOPE(&store->lock);
    for (struct ref_chunk *chunk = store->chunks; chunk; chunk = chunk->next)
        if (slot >= chunk->slots && slot < chunk->slots + chunk->used)
            return true;
    return false;
}

void ref_store_deinit(struct ref_store *store)
{
    for (struct ref_chunk *chunk = store->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    free(store->released);
    *store = (struct ref_store){ 0 };
}

void ref_store_visit(struct ref_store *store, ref_visitor *visit, void *context)
{
    for (struct ref_chunk *chunk = store->chunks; chunk; chunk = chunk->next)
        for (ref_t *slot = chunk->slots; slot < chunk->slots + chunk->used; slot++)
            if (*slot)
                visit(slot, context);
}
