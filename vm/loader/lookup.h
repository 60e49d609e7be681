/* Searches of a class's supertypes for a method, which resolution, selection and linking share. None stops.
 */
#pragma once

#include "vm/model/thread.h"

/* The first method in `class` and its superclasses that has none of the access flags `skipped`, or NULL. */
struct method *lookup_in_classes(const struct class *class, const struct symbol *name,
                                 const struct symbol *descriptor, uint16_t skipped);

/* Of the maximally specific superinterface methods (JVMS 5.4.3.3): */
struct interface_choice {
    struct method *method; /* one with a body if there is any, else an abstract one, else NULL */
    bool conflict;         /* more than one has a body */
};

struct interface_choice lookup_in_interfaces(const struct class *class, const struct symbol *name,
                                             const struct symbol *descriptor);

/* Throws the IncompatibleClassChangeError for such a conflict. Returns false. */
bool throw_conflicting_defaults(struct thread *self, const struct class *class, const struct method *method);
