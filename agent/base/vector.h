/* A growable array of any type. A zeroed vector is empty and ready. The macros name `vector`, a pointer,
 * more than once. */
#pragma once

#include "agent/base/alloc.h"

#define VECTOR(type)            \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

static inline void *vector_make_room(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (LIKELY(needed <= *capacity))
        return items;
    *capacity = MAX(needed, MAX(*capacity * 2, 8));
    return must_resize(items, *capacity, item_size);
}

#define VECTOR_RESERVE(vector, needed) \
    ((vector)->items =                 \
         vector_make_room((vector)->items, &(vector)->capacity, needed, sizeof *(vector)->items))

/* The item may be a compound literal, commas and all. */
#define VECTOR_PUSH(vector, ...)                          \
    do {                                                  \
        typeof(*(vector)->items) pushed_ = (__VA_ARGS__); \
        VECTOR_RESERVE(vector, (vector)->count + 1);      \
        (vector)->items[(vector)->count++] = pushed_;     \
    } while (0)

#define VECTOR_POP(vector) ((vector)->items[--(vector)->count])
#define VECTOR_LAST(vector) ((vector)->items[(vector)->count - 1])

/* Declares `item` as a pointer to each element in turn. The vector must not grow meanwhile. */
#define VECTOR_FOREACH(item, vector)                                                                         \
    for (typeof(&*(vector)->items) item = (vector)->items; item && item < (vector)->items + (vector)->count; \
         item++)

#define VECTOR_DEINIT(vector) \
    (free((vector)->items), (vector)->items = NULL, (vector)->count = (vector)->capacity = 0)

/* Declares a vector that is freed when it leaves its scope. */
#define SCOPED_VECTOR(type, name) AUTO_FREE VECTOR(type) name = { 0 }
