/* Sizes and references of objects, for the collector's inner loops. A class is summed up in one word, found
 * by the object's class index, so that a common object is traced without touching its class. */
#pragma once

#include "vm/model/jdk.h"

enum layout_form {
    FORM_UNKNOWN,
    FORM_SMALL, /* a plain instance whose references all fit in the bitmap */
    FORM_PRIMITIVE_ARRAY,
    FORM_REF_ARRAY,
    FORM_GENERAL, /* the class must be asked */
};

struct layout {
    _Alignas(uint64_t) uint32_t refs; /* FORM_SMALL: bit n is the nth slot from FIELDS_OFFSET */
    uint16_t size;                    /* FORM_SMALL: in bytes; arrays: the element's shift */
    uint8_t form;
    bool unloadable;
};

extern struct layout layout_cache[MAX_CLASSES];

struct layout layout_compute(uint32_t class_index);
/* For when class indexes may have changed their meaning. */
void layout_forget_all(void);

ALWAYS_INLINE struct layout layout_of(const struct object *object)
{
    struct layout layout;
    __atomic_load(&layout_cache[object->class_index], &layout, __ATOMIC_RELAXED);
    return LIKELY(layout.form != FORM_UNKNOWN) ? layout : layout_compute(object->class_index);
}

ALWAYS_INLINE size_t layout_size(struct layout layout, const struct object *object)
{
    if (LIKELY(layout.form == FORM_SMALL))
        return layout.size;
    if (UNLIKELY(layout.form == FORM_GENERAL))
        return object_size(object);
    return align_up(ELEMENTS_OFFSET + ((size_t)object->length << layout.size), OBJECT_ALIGNMENT);
}

/* Unlike a ref_visitor's, the slot may hold null. */
typedef void slot_visitor(ref_t *slot, void *context);

ALWAYS_INLINE void visit_slots(ref_t *slot, size_t count, slot_visitor *visit, void *context)
{
    for (ref_t *end = slot + count; slot < end; slot++)
        visit(slot, context);
}

/* Visits at least the slots that hold `least` or more, ruling out the others many at a time. It goes
 * downwards, so that tasks made in this order are popped upwards. */
ALWAYS_INLINE void visit_slots_above(ref_t least, ref_t *first, ref_t *end, slot_visitor *visit,
                                     void *context)
{
    enum { GROUP = 16 };
    typedef ref_t group_slots __attribute__((ext_vector_type(GROUP), aligned(sizeof(ref_t))));
    typedef bool group_mask __attribute__((ext_vector_type(GROUP)));
    while (end - first >= GROUP) {
        end -= GROUP;
        group_mask wanted = __builtin_convertvector(*(group_slots *)end >= least, group_mask);
        for (unsigned bits = __builtin_bit_cast(uint16_t, wanted), top; bits; bits ^= 1U << top)
            visit(end + (top = 31 - __builtin_clz(bits)), context);
    }
    while (end > first)
        visit(--end, context);
}

ALWAYS_INLINE void visit_small(struct object *object, struct layout layout, slot_visitor *visit,
                               void *context)
{
    for (uint32_t refs = layout.refs; refs; refs &= refs - 1)
        visit(&FIELD(object, ref_t, FIELDS_OFFSET) + __builtin_ctz(refs), context);
}

static inline ref_t *referent_slot(struct object *reference)
{
    return &JDK_GET(reference, ref_t, reference_referent);
}

/* Every slot of an instance but a Reference's referent. */
ALWAYS_INLINE void visit_strong_fields(struct object *object, const struct class *class, slot_visitor *visit,
                                       void *context)
{
    for (const struct ref_run *run = class->ref_runs; run < class->ref_runs + class->ref_run_count; run++)
        visit_slots(&FIELD(object, ref_t, run->offset), run->count, visit, context);
    if (class->shape == SHAPE_MIRROR)
        visit_slots(&FIELD(object, ref_t, class->instance_size),
                    JDK_GET(object, uint32_t, class_static_ref_count), visit, context);
    else if (class->shape == SHAPE_REFERENCE)
        visit(&JDK_GET(object, ref_t, reference_discovered), context);
}

/* Every slot of any object, a referent too. */
ALWAYS_INLINE void visit_object(struct object *object, struct layout layout, slot_visitor *visit,
                                void *context)
{
    if (LIKELY(layout.form == FORM_SMALL)) {
        visit_small(object, layout, visit, context);
    } else if (layout.form == FORM_REF_ARRAY) {
        visit_slots(ELEMENTS(object, ref_t), object->length, visit, context);
    } else if (layout.form == FORM_GENERAL) {
        const struct class *class = object_class(object);
        visit_strong_fields(object, class, visit, context);
        if (class->shape == SHAPE_REFERENCE)
            visit(referent_slot(object), context);
    }
}
