/* What the intrinsics of the class library share. Each handles the usual case and declines the rest, so that
 * the method's own bytecode throws whatever is due. */
#pragma once

#include "vm/model/builtins.h"

#define INTRINSIC(name) static bool name(UNUSED struct thread *self, union value *args)

static inline struct object *object_in(union value argument)
{
    return ref_decode(argument.ref);
}

/* Where `count` units of `size` bytes begin at unit `start` of an array, whatever its own element type; or
 * NULL when the array is null or too short. */
static inline void *span_of(union value argument, int32_t start, int32_t count, size_t size)
{
    const struct object *array = object_in(argument);
    if (!array || start < 0 || count < 0 ||
        ((size_t)start + count) * size > (size_t)array->length << object_class(array)->element_shift)
        return NULL;
    return ELEMENTS(array, char) + start * size;
}

static inline bool give_int(union value *args, int32_t result)
{
    args[0] = INT_VALUE(result);
    return true;
}

/* The position of the first byte that differs, or `length`. */
static inline size_t first_difference(const uint8_t *a, const uint8_t *b, size_t length)
{
    size_t at = 0;
    for (uint64_t x, y; at + sizeof x <= length; at += sizeof x) {
        memcpy(&x, a + at, sizeof x);
        memcpy(&y, b + at, sizeof y);
        if (x != y)
            return at + __builtin_ctzll(x ^ y) / 8;
    }
    while (at < length && a[at] == b[at])
        at++;
    return at;
}
