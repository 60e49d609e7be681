/* The classes and members of jdk_table.def. A row is bound when the boot loader defines its class, so an
 * offset is valid whenever an instance exists. runtime/known.h loads a class on demand. */
#pragma once

#include "vm/model/class.h"

enum known_class {
#define JDK_CLASS(id, name) KNOWN_##id,
#include "vm/model/jdk_expand.h"
    KNOWN_CLASS_COUNT
};

enum known_method {
#define JDK_METHOD(class, id, name, descriptor) KNOWN_##class##_##id,
#include "vm/model/jdk_expand.h"
    KNOWN_METHOD_COUNT
};

struct jdk_offsets {
#define JDK_FIELD(class, id, name, descriptor) uint32_t class##_##id;
#define JDK_INJECTED JDK_FIELD
#include "vm/model/jdk_expand.h"
};

extern struct class *jdk_classes[KNOWN_CLASS_COUNT];
extern struct method *jdk_methods[KNOWN_METHOD_COUNT];
extern struct jdk_offsets jdk_offsets;

/* NULL until the class is loaded. */
#define JDK_CLASS_OF(id) (jdk_classes[KNOWN_##id])
/* A known field, to read or write: JDK_GET(thread, int32_t, thread_priority). */
#define JDK_GET(object, type, field) FIELD(object, type, jdk_offsets.field)
#define JDK_REF(object, field) object_load_ref(object, jdk_offsets.field)

const char *jdk_class_name(enum known_class id);
enum known_class jdk_method_holder(enum known_method id);

/* The row of a boot class, or KNOWN_CLASS_COUNT. */
enum known_class jdk_find_class(const struct symbol *name);

struct injected_field {
    const char *name, *descriptor;
};

enum { MAX_INJECTED_FIELDS = 8 };

/* Lists the instance fields to add to a class, and returns their number. */
unsigned jdk_injected_fields(enum known_class id, struct injected_field fields[MAX_INJECTED_FIELDS]);

/* Called once the class's fields are laid out, before anything else can see it. A missing member is fatal. */
void jdk_bind_class(enum known_class id, struct class *class);

static inline struct class *mirror_class(const struct object *mirror)
{
    return JDK_GET(mirror, struct class *, class_vm_class);
}

static inline size_t object_size_as(const struct object *object, const struct class *class)
{
    if (class->shape >= SHAPE_REF_ARRAY)
        return array_size(class, object->length);
    return class->shape == SHAPE_MIRROR ? JDK_GET(object, uint32_t, class_size) : class->instance_size;
}

static inline size_t object_size(const struct object *object)
{
    return object_size_as(object, object_class(object));
}

/* False for null, and while the known class is not loaded. */
static inline bool object_is_known(const struct object *object, enum known_class id)
{
    return object && jdk_classes[id] && class_is_subtype(object_class(object), jdk_classes[id]);
}
