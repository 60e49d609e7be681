/* Filling and comparing arrays. */
#include "vm/gc/barrier.h"
#include "vm/jdk/intrinsics.h"

#define FILL(type)                       \
    for (int32_t i = 0; i < count; i++)  \
        ((type *)first)[i] = value.bits; \
    break

static bool fill(union value argument, int32_t start, int32_t count, union value value)
{
    const struct class *class = argument.ref ? object_class(object_in(argument)) : NULL;
    void *first = class ? span_of(argument, start, count, 1 << class->element_shift) : NULL;
    bool stores_object = first && class->shape == SHAPE_REF_ARRAY && value.ref;
    if (!first || (stores_object && !class_is_subtype(object_class(object_in(value)), class->component)))
        return false;
    switch (class->element_shift) {
    case 0:
        FILL(uint8_t);
    case 1:
        FILL(uint16_t);
    case 2:
        FILL(uint32_t);
    default:
        FILL(uint64_t);
    }
    if (stores_object && count > 0)
        heap_note_range(first, count * sizeof(ref_t));
    return true;
}

INTRINSIC(fill_all)
{
    return args[0].ref && fill(args[0], 0, object_in(args[0])->length, args[1]);
}

INTRINSIC(fill_range)
{
    return args[1].i <= args[2].i && fill(args[0], args[1].i, args[2].i - args[1].i, args[3]);
}

#define FILLS(type)                                               \
    { "fill", "([" type type ")V", .intrinsic = fill_all },       \
    {                                                             \
        "fill", "([" type "II" type ")V", .intrinsic = fill_range \
    }

BUILTINS(arrays, "java/util/Arrays", FILLS("Z"), FILLS("B"), FILLS("C"), FILLS("S"), FILLS("I"), FILLS("J"),
         FILLS("F"), FILLS("D"), FILLS("Ljava/lang/Object;"));

/* Two Unsafe-style addresses, a count and an element shift. With no mismatch the result is the complement of
 * the number of elements left for the caller to check. */
INTRINSIC(mismatch)
{
    const uint8_t *a = (uint8_t *)((uintptr_t)object_in(args[0]) + args[1].j);
    const uint8_t *b = (uint8_t *)((uintptr_t)object_in(args[2]) + args[3].j);
    /* Native memory can fault, and only Unsafe's own accesses turn that into an error. */
    if (!args[0].ref || !args[2].ref)
        return false;
    size_t length = (size_t)args[4].i << args[5].i, at = first_difference(a, b, length);
    return give_int(args, at < length ? (int32_t)(at >> args[5].i) : ~0);
}

BUILTINS(arrays_support, "jdk/internal/util/ArraysSupport",
         { "vectorizedMismatch", NULL, .intrinsic = mismatch });
