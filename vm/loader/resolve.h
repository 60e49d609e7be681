/* Finding members by name (JVMS 5.4.3), for constant pools, method handles and JNI. Each returns NULL with an
 * exception pending. */
#pragma once

#include "vm/model/thread.h"

struct member_request {
    struct class *class; /* the one that the reference names */
    const struct symbol *name, *descriptor;
    struct class *caller; /* NULL skips access checks and loader constraints */
};

/* Checks that the field is static, or is not, as `kind` needs. */
struct field *resolve_field(struct thread *self, const struct member_request *request, enum handle_kind kind);

/* Makes the checks of the instruction that `kind` stands for, with `is_interface` telling which kind of
 * constant named the method. For REF_INVOKE_SPECIAL the result is the method to run. A signature polymorphic
 * method is returned as it is declared. Initializes nothing. */
struct method *resolve_method(struct thread *self, const struct member_request *request,
                              enum handle_kind kind, bool is_interface);
