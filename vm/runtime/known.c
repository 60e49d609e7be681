#include "vm/runtime/known.h"

#include "vm/model/upcalls.h"
#include "vm/runtime/allocate.h"

struct class *known_class(struct thread *self, enum known_class id)
{
    struct class *class = LOAD_ACQUIRE(jdk_classes[id]);
    if (class && class_is_initialized(class))
        return class;
    class = upcalls.load_boot_class(self, symbol_of(jdk_class_name(id)));
    return class && upcalls.initialize(self, class) ? class : NULL;
}

struct method *known_method(struct thread *self, enum known_method id)
{
    return known_class(self, jdk_method_holder(id)) ? jdk_methods[id] : NULL;
}

struct object *known_new(struct thread *self, enum known_class id)
{
    struct class *class = known_class(self, id);
    return class ? object_new(self, class) : NULL;
}
