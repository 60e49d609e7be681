/* The bodies of fields, arrays, type checks, allocation and locks. */
#pragma once

#include "vm/gc/barrier.h"
#include "vm/gc/heap.h"
#include "vm/interp/interp.h"
#include "vm/interp/machine.h"
#include "vm/model/jdk.h"
#include "vm/runtime/allocate.h"
#include "vm/runtime/monitors.h"

/* Declares `object` as the one in b, or throws. */
#define OBJECT_IN_B(name)             \
    ref_t name##_ref = source_ref(m); \
    if (UNLIKELY(!name##_ref))        \
        return slow_null_pointer;     \
    struct object *name = ref_decode(name##_ref)

/* Declares `array` and a valid `index`, or throws. */
#define ELEMENT_IN_B_C(array, index)                \
    OBJECT_IN_B(array);                             \
    uint32_t index = SOURCE_C.i;                    \
    if (UNLIKELY(index >= (uint32_t)array->length)) \
    return slow_array_index

/* The compiler must not reorder or merge the heap accesses of a fused handler: any load may be of a volatile
 * field, and a store may publish an object. */
#define X(width, type)                                                                   \
    BODY(LOAD_##width)                                                                   \
    {                                                                                    \
        OBJECT_IN_B(object);                                                             \
        return produce(m, LONG_VALUE(FIELD(object, volatile type, (uint32_t)m->ip->x))); \
    }                                                                                    \
    BODY(ELEMENT_##width)                                                                \
    {                                                                                    \
        ELEMENT_IN_B_C(array, index);                                                    \
        return produce(m, LONG_VALUE(ELEMENTS(array, volatile type)[index]));            \
    }
LOAD_WIDTHS(X)
#undef X

#define X(width, type)                                                                          \
    BODY(STORE_##width)                                                                         \
    {                                                                                           \
        OBJECT_IN_B(object);                                                                    \
        FIELD(object, volatile type, (uint32_t)m->ip->x) = SOURCE_A.bits;                       \
        return NULL;                                                                            \
    }                                                                                           \
    BODY(SET_ELEMENT_##width)                                                                   \
    {                                                                                           \
        ELEMENT_IN_B_C(array, index);                                                           \
        bool is_boolean = sizeof(type) == 1 && array->class_index == boolean_array_index;       \
        ELEMENTS(array, volatile type)[index] = is_boolean ? SOURCE_A.bits & 1 : SOURCE_A.bits; \
        return NULL;                                                                            \
    }
STORE_WIDTHS(X)
#undef X

BODY(STORE_BOOLEAN)
{
    OBJECT_IN_B(object);
    FIELD(object, volatile uint8_t, (uint32_t)m->ip->x) = SOURCE_A.i & 1;
    return NULL;
}

BODY(STORE_REF)
{
    OBJECT_IN_B(object);
    heap_store_slot(&FIELD(object, ref_t, (uint32_t)m->ip->x), SOURCE_A.ref);
    return NULL;
}

BODY(STORE_VOLATILE)
{
    OBJECT_IN_B(object);
    char kind = m->ip->x >> VOLATILE_KIND_SHIFT;
    void *field = (char *)object + (m->ip->x & ((1 << VOLATILE_KIND_SHIFT) - 1));
    if (kind == 'L')
        heap_store_slot(field, SOURCE_A.ref);
    else
        value_store(field, kind, SOURCE_A);
    FULL_FENCE();
    return NULL;
}

BODY(SET_ELEMENT_REF)
{
    ELEMENT_IN_B_C(array, index);
    ref_t value = SOURCE_A.ref;
    if (array->class_index != object_array_index && value &&
        UNLIKELY(!class_is_subtype(object_class(ref_decode(value)), object_class(array)->component)))
        return slow_array_store;
    heap_store_slot(&ELEMENTS(array, ref_t)[index], value);
    return NULL;
}

BODY(NULL_CHECK)
{
    return UNLIKELY(!source_ref(m)) ? slow_null_pointer : NULL;
}

ALWAYS_INLINE bool is_instance(ref_t ref, uint32_t class_index)
{
    const struct object *object = ref_decode(ref);
    return object->class_index == class_index ||
           class_is_subtype(object_class(object), class_table[class_index]);
}

BODY(CHECK_CAST)
{
    ref_t ref = source_ref(m);
    return LIKELY(!ref || is_instance(ref, m->ip->x)) ? NULL : slow_class_cast;
}

BODY(INSTANCE_OF)
{
    ref_t ref = source_ref(m);
    return produce(m, INT_VALUE(ref && is_instance(ref, m->ip->x)));
}

BODY(INSTANCE_OF_FINAL)
{
    ref_t ref = source_ref(m);
    return produce(m, INT_VALUE(ref && ref_decode(ref)->class_index == (uint32_t)m->ip->x));
}

BODY(CLASS_OF)
{
    OBJECT_IN_B(object);
    return produce(m, INT_VALUE(*object_class(object)->mirror));
}

BODY(CURRENT_THREAD)
{
    return produce(m, INT_VALUE(m->self->object));
}

BODY(NEW)
{
    struct object *object =
        m->ip->b ? heap_allocate_fast(m->self, (size_t)m->ip->b * OBJECT_ALIGNMENT) : NULL;
    if (UNLIKELY(!object))
        return slow_new;
    STORE_RELEASE(object->class_index, m->ip->x);
    return produce(m, REF_VALUE(object));
}

BODY(NEW_ARRAY)
{
    struct object *array = array_try_new(m->self, class_table[m->ip->x], SOURCE_B.i);
    return LIKELY(array) ? produce(m, REF_VALUE(array)) : slow_new_array;
}

BODY(FILL_ARRAY)
{
    memcpy(ELEMENTS(ref_decode(source_ref(m)), char), m->ip->words[0].pointer, m->ip->x);
    return NULL;
}

BODY(NEW_MULTI_ARRAY)
{
    return slow_new_multi_array;
}

BODY(FINALIZABLE)
{
    return UNLIKELY(object_class(ref_decode(source_ref(m)))->has_finalizer) ? slow_finalizable : NULL;
}

BODY(LOCK)
{
    OBJECT_IN_B(object);
    return LIKELY(monitor_try_enter(m->self, object, m->frame)) ? NULL : slow_lock;
}

BODY(UNLOCK)
{
    OBJECT_IN_B(object);
    return LIKELY(monitor_try_exit(m->self, object)) ? NULL : slow_unlock;
}

BODY(UNLOCK_METHOD)
{
    const struct lock_record *newest = m->self->locks_top - 1;
    bool is_ours = newest >= m->self->locks && newest->frame == lock_frame_offset(m->self, m->frame);
    return LIKELY(is_ours && monitor_try_exit(m->self, ref_decode(newest->object))) ? NULL
                                                                                    : slow_unlock_method;
}

BODY(CHECK_UNLOCKED)
{
    const struct lock_record *newest = m->self->locks_top - 1;
    bool may_be_ours =
        newest >= m->self->locks && (!newest->frame || newest->frame == lock_frame_offset(m->self, m->frame));
    return UNLIKELY(may_be_ours) ? slow_check_unlocked : NULL;
}

BODY(LINK)
{
    return slow_link;
}

BODY(LINK_HOLDER)
{
    return slow_link_holder;
}
