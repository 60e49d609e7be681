#include "vm/model/jdk.h"

struct class *jdk_classes[KNOWN_CLASS_COUNT];
struct method *jdk_methods[KNOWN_METHOD_COUNT];
struct jdk_offsets jdk_offsets;

struct member_row {
    enum known_class holder;
    bool injected;
    const char *name, *descriptor;
    uint32_t *offset;
};

static const struct utf8 class_names[] = {
#define JDK_CLASS(id, name) { name, sizeof(name) - 1 },
#include "vm/model/jdk_expand.h"
};

static const struct member_row field_rows[] = {
#define JDK_FIELD(class, id, name, descriptor) \
    { KNOWN_##class, false, name, descriptor, &jdk_offsets.class##_##id },
#define JDK_INJECTED(class, id, name, descriptor) \
    { KNOWN_##class, true, name, descriptor, &jdk_offsets.class##_##id },
#include "vm/model/jdk_expand.h"
};

static const struct member_row method_rows[] = {
#define JDK_METHOD(class, id, name, descriptor) { KNOWN_##class, false, name, descriptor, NULL },
#include "vm/model/jdk_expand.h"
};

const char *jdk_class_name(enum known_class id)
{
    return class_names[id].chars;
}

enum known_class jdk_method_holder(enum known_method id)
{
    return method_rows[id].holder;
}

enum known_class jdk_find_class(const struct symbol *name)
{
    enum known_class id = 0;
    while (id < KNOWN_CLASS_COUNT && !utf8_equal(class_names[id], symbol_utf8(name)))
        id++;
    return id;
}

unsigned jdk_injected_fields(enum known_class id, struct injected_field fields[MAX_INJECTED_FIELDS])
{
    unsigned count = 0;
    for (const struct member_row *row = field_rows; row < field_rows + COUNT_OF(field_rows); row++)
        if (row->holder == id && row->injected)
            fields[count++] = (struct injected_field){ row->name, row->descriptor };
    return count;
}

static void *required(void *member, const struct member_row *row)
{
    if (!member)
        vm_fatal("this class library's %s lacks %s %s", jdk_class_name(row->holder), row->name,
                 row->descriptor);
    return member;
}

void jdk_bind_class(enum known_class id, struct class *class)
{
    for (const struct member_row *row = field_rows; row < field_rows + COUNT_OF(field_rows); row++) {
        if (row->holder == id) {
            struct field *field =
                required(class_declared_field(class, symbol_of(row->name), symbol_of(row->descriptor)), row);
            *row->offset = field->offset;
        }
    }
    for (const struct member_row *row = method_rows; row < method_rows + COUNT_OF(method_rows); row++)
        if (row->holder == id)
            jdk_methods[row - method_rows] =
                required(class_declared_method(class, symbol_of(row->name), symbol_of(row->descriptor)), row);
    STORE_RELEASE(jdk_classes[id], class);
}
