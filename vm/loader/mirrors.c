/* The java.lang.Class object of each class, which also holds its static fields. */
#include "vm/gc/barrier.h"
#include "vm/loader/records.h"
#include "vm/runtime/allocate.h"

/* The classes that java.lang.Class itself needs are loaded before its size is known. */
static bool mirrors_possible;

static struct object *module_object(const struct module *module)
{
    return module->object ? ref_decode(*module->object) : NULL;
}

static bool fill_mirror(struct thread *self, struct class *class)
{
    const struct class_record *record = record_of(class);
    uint32_t size = JDK_CLASS_OF(class)->instance_size + record->static_size;
    struct object *mirror = object_allocate(self, JDK_CLASS_OF(class), size);
    if (!mirror)
        return false;
    JDK_GET(mirror, struct class *, class_vm_class) = class;
    JDK_GET(mirror, uint32_t, class_size) = size;
    JDK_GET(mirror, uint32_t, class_static_ref_count) = record->static_ref_count;
    JDK_SET_REF(mirror, class_loader, loader_object(class->loader));
    JDK_SET_REF(mirror, class_module, module_object(class->module));
    if (class_is_array(class))
        JDK_SET_REF(mirror, class_component_type, class_mirror(class->component));
    *class->mirror = ref_encode(mirror);
    return true;
}

bool mirror_create(struct thread *self, struct class *class)
{
    class->mirror = ref_store_add(&class->loader->roots, NULL);
    return !mirrors_possible || fill_mirror(self, class);
}

bool mirrors_start(struct thread *self)
{
    mirrors_possible = true;
    for (uint32_t i = 1; i < class_table_length; i++)
        if (!fill_mirror(self, class_table[i]))
            return false;
    return true;
}

void mirrors_set_module(const struct module *module)
{
    for (uint32_t i = 1; i < class_table_length; i++)
        if (class_table[i] && class_table[i]->module == module)
            JDK_SET_REF(class_mirror(class_table[i]), class_module, module_object(module));
}
