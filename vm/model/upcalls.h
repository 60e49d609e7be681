/* What lower layers need from higher ones. Boot fills this in before anything else runs. */
#pragma once

#include "vm/model/thread.h"

struct upcalls {
    /* The entry of a method that was never called. */
    const struct op *first_entry;

    /* vm/interp: runs exactly this method. runtime/call.h is the way to use it. */
    union value (*call)(struct thread *self, struct method *method, const union value *args);

    /* vm/loader */
    struct class *(*load_boot_class)(struct thread *self, const struct symbol *name);
    bool (*initialize)(struct thread *self, struct class *class);
    struct method *(*select_method)(struct thread *self, struct class *receiver, struct method *resolved);
    /* Frees a loader that the collector found dead and took off `all_loaders`, at the end of a collection. */
    void (*unload)(struct loader *loader);

    /* vm/jni: links a native method if need be, and calls it on the frame's arguments. */
    union value (*call_native)(struct thread *self, struct method *method, union value *args);

    /* vm/service: an OutOfMemoryError is about to be thrown. */
    void (*out_of_memory)(struct thread *self, const char *message);
};

extern struct upcalls upcalls;
