#include "agent/model/values.h"

#include "agent/base/mutf8.h"

bool object_read_field(struct reader *reader, object_id id, const char *field, uint64_t *value)
{
    struct error ignored;
    struct model_object object;
    const struct model_classes *classes = reader_classes(reader, &ignored);
    if (!id || !classes || !reader_object(reader, id, &object, &ignored) || !object.data)
        return false;
    const struct model_field *found = model_class_field(object.class, field);
    if (found)
        *value = model_load(&classes->encoding, object.data + found->offset, found->type);
    return found;
}

char *model_chars_to_text(struct arena *arena, const uint8_t *chars, size_t count, size_t char_size,
                          bool big_endian)
{
    const struct model_encoding encoding = { .big_endian = big_endian };
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += mutf8_unit_size(model_load_bits(&encoding, chars + i * char_size, char_size));
    uint8_t *text = arena_alloc(arena, size + 1), *at = text;
    for (size_t i = 0; i < count; i++)
        at += mutf8_encode(model_load_bits(&encoding, chars + i * char_size, char_size), at);
    return (char *)text;
}

char *object_read_string(struct reader *reader, struct arena *arena, object_id id, size_t max_chars)
{
    struct error ignored;
    struct model_object object;
    uint64_t value, coder = 0, offset = 0, count = UINT64_MAX;
    if (!id || !reader_object(reader, id, &object, &ignored) ||
        strcmp(object.class->name, "java.lang.String") != 0 ||
        !object_read_field(reader, id, "value", &value))
        return NULL;
    /* Strings have had a coder since JDK 9, and were slices of a shared array until JDK 7. */
    if (!object_read_field(reader, id, "coder", &coder) && object_read_field(reader, id, "offset", &offset))
        object_read_field(reader, id, "count", &count);
    if (!value || !reader_object(reader, value, &object, &ignored) || !object.data)
        return NULL;
    bool of_chars = object.class->element_type == MODEL_TYPE_CHAR;
    if (!of_chars && object.class->element_type != MODEL_TYPE_BYTE)
        return NULL;
    size_t char_size = of_chars || coder ? 2 : 1;
    size_t length = of_chars ? object.length : object.length / char_size;
    offset = MIN(offset, length);
    /* A dump swaps the bytes of a char array, but UTF-16 in a byte array stays in the machine's order. */
    bool big_endian = of_chars && reader_classes(reader, &ignored)->encoding.big_endian;
    return model_chars_to_text(arena, object.data + offset * char_size,
                               MIN(MIN(count, length - offset), max_chars), char_size, big_endian);
}
