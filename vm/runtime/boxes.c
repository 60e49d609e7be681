#include "vm/runtime/boxes.h"

#include "vm/runtime/known.h"

static const struct wrapper {
    char kind;
    enum known_class class;
    const uint32_t *offset;
} wrappers[] = {
    { 'I', KNOWN_integer, &jdk_offsets.integer_value },
    { 'J', KNOWN_long, &jdk_offsets.long_value },
    { 'Z', KNOWN_boolean, &jdk_offsets.boolean_value },
    { 'D', KNOWN_double, &jdk_offsets.double_value },
    { 'F', KNOWN_float, &jdk_offsets.float_value },
    { 'C', KNOWN_character, &jdk_offsets.character_value },
    { 'B', KNOWN_byte, &jdk_offsets.byte_value },
    { 'S', KNOWN_short, &jdk_offsets.short_value },
};

struct object *box_new(struct thread *self, char kind, union value value)
{
    const struct wrapper *wrapper = wrappers;
    while (wrapper->kind != kind)
        VM_CHECK(++wrapper < wrappers + COUNT_OF(wrappers));
    struct object *box = known_new(self, wrapper->class);
    if (box)
        value_store((char *)box + *wrapper->offset, kind, value);
    return box;
}

char box_open(const struct object *box, union value *value)
{
    for (const struct wrapper *wrapper = wrappers; box && wrapper < wrappers + COUNT_OF(wrappers);
         wrapper++) {
        if (object_class(box) == jdk_classes[wrapper->class]) {
            *value = value_load((const char *)box + *wrapper->offset, wrapper->kind);
            return wrapper->kind;
        }
    }
    return 0;
}
