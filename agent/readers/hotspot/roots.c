/* The roots of the heap.
 *
 * The interpreter works out which slots of a frame are references only when it collects, so every slot is a
 * candidate here, and counts if an object starts where it points. */
#include "agent/readers/hotspot/handles.h"
#include "agent/readers/hotspot/heap.h"
#include "agent/readers/hotspot/oop.h"
#include "agent/readers/hotspot/threads.h"

struct candidates {
    VECTOR(struct model_root) roots;
    struct map objects;     /* candidate -> whether an object starts there */
    struct model_root next; /* the kind, thread and frame of those being added */
};

static void add(void *context, object_id object)
{
    struct candidates *candidates = context;
    if (!object || object % 8 != 0)
        return;
    candidates->next.object = object;
    VECTOR_PUSH(&candidates->roots, candidates->next);
    map_insert(&candidates->objects, object);
}

static void add_as(struct candidates *candidates, enum model_root_kind kind, int32_t thread, int32_t frame,
                   object_id object)
{
    candidates->next = (struct model_root){ 0, kind, thread, frame };
    add(candidates, object);
}

static void add_threads(struct hotspot *vm, struct candidates *candidates)
{
    SCOPED_THREADS(threads, vm);
    CLEANUP(hs_java_stack_deinit) struct hs_java_stack stack = { 0 };
    for (int32_t i = 0; i < (int32_t)threads.count; i++) {
        target_addr thread = threads.items[i];
        add_as(candidates, MODEL_ROOT_THREAD, i, -1, GET_OOP(vm, thread, thread_object));
        hs_read_stack(vm, thread, STACK_MONITORS | STACK_REFERENCES, &stack);
        VECTOR_FOREACH (held, &stack.references)
            add_as(candidates, MODEL_ROOT_JAVA_FRAME, i, (int32_t)held->frame, held->object);
        VECTOR_FOREACH (held, &stack.monitors)
            add_as(candidates, MODEL_ROOT_MONITOR, -1, -1, held->object);
        object_id mounted = GET_OOP(vm, thread, thread_mounted);
        add_as(candidates, MODEL_ROOT_JNI_LOCAL, i, -1,
               mounted == GET_OOP(vm, thread, thread_object) ? 0 : mounted);
        hs_visit_handle_blocks(vm, GET(vm, thread, thread_handles), add, candidates);
    }
}

static void add_globals(struct hotspot *vm, const struct model_classes *classes,
                        struct candidates *candidates)
{
    candidates->next = (struct model_root){ 0, MODEL_ROOT_JNI_GLOBAL, -1, -1 };
    if (vm->layout.size_of.oop_storage)
        hs_visit_storage(vm, GET_STATIC(vm, jni_globals), add, candidates);
    else
        hs_visit_handle_blocks(vm, GET_STATIC(vm, jni_globals), add, candidates);
    for (size_t i = 0; i < classes->count; i++)
        if (!classes->items[i]->loader)
            add_as(candidates, MODEL_ROOT_SYSTEM_CLASS, -1, -1, classes->items[i]->id);
}

static bool confirm(void *context, const struct model_object *object)
{
    struct map_entry *entry = map_find(context, object->id);
    if (entry)
        entry->number = true;
    return true;
}

bool hs_walk_roots(struct reader *reader, root_visitor *visit, void *context, struct error *err)
{
    struct hotspot *vm = as_hotspot(reader);
    const struct model_classes *classes = hs_list_classes(reader, err);
    if (!classes)
        return false;
    struct candidates candidates = { 0 };
    add_threads(vm, &candidates);
    add_globals(vm, classes, &candidates);
    bool ok = reader_walk_objects(reader, false, confirm, &candidates.objects, err);
    VECTOR_FOREACH (root, &candidates.roots)
        if (!ok || (map_find(&candidates.objects, root->object)->number && !visit(context, root)))
            break;
    VECTOR_DEINIT(&candidates.roots);
    map_deinit(&candidates.objects);
    return ok;
}
