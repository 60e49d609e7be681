#include "vm/gc/heap.h"
#include "vm/gc/storage.h"
#include "vm/model/jdk.h"

void heap_visit_objects(void (*visit)(struct object *object, void *context), void *context)
{
    THREADS_FOREACH (thread)
        heap_retire_tlab(thread);
    for (const struct space *space = heap.spaces; space < heap.spaces + SPACE_COUNT; space++) {
        for (char *at = space->start; at < space->top;) {
            struct object *object = (struct object *)at;
            at += filler_size(object) ?: object_size(object);
            if (!filler_size(object))
                visit(object, context);
        }
    }
}
