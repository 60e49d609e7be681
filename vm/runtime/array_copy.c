#include "vm/runtime/array_copy.h"

#include "agent/base/alloc.h"
#include "vm/gc/barrier.h"
#include "vm/runtime/exceptions.h"

static bool range_fits(const struct object *array, int32_t index, int32_t count)
{
    return index >= 0 && count >= 0 && index <= array->length - count;
}

bool array_try_copy(struct object *from, int32_t from_index, struct object *to, int32_t to_index,
                    int32_t count)
{
    if (!from || !to)
        return false;
    const struct class *source = object_class(from), *target = object_class(to);
    if (!class_is_array(target) || (source != target && !class_is_subtype(source, target)))
        return false;
    if (!range_fits(from, from_index, count) || !range_fits(to, to_index, count))
        return false;
    unsigned shift = target->element_shift;
    char *start = ELEMENTS(to, char) + ((size_t)to_index << shift);
    /* glibc moves aligned words whole, so a racing reader sees no torn element. */
    memmove(start, ELEMENTS(from, char) + ((size_t)from_index << shift), (size_t)count << shift);
    if (target->shape == SHAPE_REF_ARRAY && count > 0)
        heap_note_range(start, (size_t)count << shift);
    return true;
}

static const char *element_name(const struct object *array)
{
    const struct class *class = object_class(array);
    return class->shape == SHAPE_REF_ARRAY ? "object array" : class->component->name->text;
}

static bool check_is_array(struct thread *self, const struct object *object, const char *role)
{
    if (class_is_array(object_class(object)))
        return true;
    AUTO_FREE char *name = class_java_name(object_class(object));
    return throw_new(self, KNOWN_array_store_exception, "arraycopy: %s type %s is not an array", role, name);
}

static bool check_kinds(struct thread *self, const struct object *from, const struct object *to)
{
    if (!check_is_array(self, from, "source") || !check_is_array(self, to, "destination"))
        return false;
    return object_class(from)->component->kind == object_class(to)->component->kind ||
           throw_new(self, KNOWN_array_store_exception,
                     "arraycopy: type mismatch: can not copy %s[] into %s[]", element_name(from),
                     element_name(to));
}

static bool throw_bounds(struct thread *self, const char *which, int64_t index, const struct object *array)
{
    return throw_new(self, KNOWN_array_index_exception, "arraycopy: %s index %lld out of bounds for %s[%d]",
                     which, (long long)index, element_name(array), array->length);
}

static bool check_ranges(struct thread *self, const struct object *from, int64_t from_index,
                         const struct object *to, int64_t to_index, int32_t count)
{
    if (from_index < 0)
        return throw_bounds(self, "source", from_index, from);
    if (to_index < 0)
        return throw_bounds(self, "destination", to_index, to);
    if (count < 0)
        return throw_new(self, KNOWN_array_index_exception, "arraycopy: length %d is negative", count);
    if (from_index + count > from->length)
        return throw_bounds(self, "last source", from_index + count, from);
    return to_index + count <= to->length || throw_bounds(self, "last destination", to_index + count, to);
}

static bool throw_element_mismatch(struct thread *self, const struct class *source,
                                   const struct class *target)
{
    AUTO_FREE char *source_name = class_java_name(source);
    AUTO_FREE char *target_name = class_java_name(target);
    if (!class_is_subtype(target, source))
        return throw_new(self, KNOWN_array_store_exception,
                         "arraycopy: type mismatch: can not copy %s[] into %s[]", source_name, target_name);
    return throw_new(
        self, KNOWN_array_store_exception,
        "arraycopy: element type mismatch: can not cast one of the elements of %s[] to the type of "
        "the destination array, %s",
        source_name, target_name);
}

bool array_copy(struct thread *self, struct object *from, int32_t from_index, struct object *to,
                int32_t to_index, int32_t count)
{
    if (array_try_copy(from, from_index, to, to_index, count))
        return true;
    if (!from || !to)
        return throw_null_pointer(self);
    if (!check_kinds(self, from, to) || !check_ranges(self, from, from_index, to, to_index, count))
        return false;
    const struct class *target = object_class(to)->component;
    for (int32_t i = 0; i < count; i++) {
        struct object *element = array_load_ref(from, from_index + i);
        if (element && !class_is_subtype(object_class(element), target))
            return throw_element_mismatch(self, object_class(from)->component, target);
        heap_store_element(to, to_index + i, element);
    }
    return true;
}
