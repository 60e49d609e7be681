/* Finding what a call runs: entries that are not translated bytecode, the targets of method handles, and the
 * cache of selected interface methods. None of these stops. */
#pragma once

#include "vm/model/jdk.h"
#include "vm/translate/ops.h"

/* Gives a native, builtin or abstract method its entry. Returns false for one that runs bytecode. */
bool method_install_stub(struct method *method);

static inline bool method_enters_intrinsic(const struct method *method)
{
    return LOAD_ACQUIRE(method->entry)->handler == op_handler(OP_INTRINSIC);
}

/* invokeBasic and the linkTo methods pass their arguments on to the method that one of them names. Given the
 * declaration of one, this makes its instance for a descriptor. NULL for other signature polymorphic methods.
 */
struct method *linker_for(const struct method *declared, const struct symbol *descriptor);

static inline bool method_is_linker(const struct method *method)
{
    return method->hints & METHOD_POLYMORPHIC && !(method->access & ACC_VARARGS);
}

/* 0 for invokeBasic. */
static inline enum handle_kind linker_kind(const struct method *linker)
{
    return linker->entry->x;
}

static inline struct method *member_name_method(const struct object *member)
{
    return JDK_GET(JDK_REF(member, member_name_method), struct method *, resolved_method_name_vm_method);
}

static inline struct method *method_handle_entry(const struct object *handle)
{
    return member_name_method(JDK_REF(JDK_REF(handle, method_handle_form), lambda_form_entry));
}

/* Open addressing, at most half full. A table that is outgrown stays in the arena for its readers. */
struct itable {
    uint32_t mask, count;
    struct itable_entry {
        struct method *declared, *selected;
    } entries[];
};

static inline uint32_t itable_hash(const struct method *declared)
{
    return (uintptr_t)declared / sizeof *declared;
}

/* What an earlier itable_add recorded, or NULL. The acquires pair with its releases. */
static inline struct method *itable_find(const struct class *class, const struct method *declared)
{
    const struct itable *table = LOAD_ACQUIRE(class->itable);
    for (uint32_t at = itable_hash(declared); table; at++) {
        const struct itable_entry *entry = &table->entries[at & table->mask];
        const struct method *key = LOAD_ACQUIRE(entry->declared);
        if (LIKELY(key == declared))
            return entry->selected;
        if (!key)
            break;
    }
    return NULL;
}

void itable_add(struct class *class, struct method *declared, struct method *selected);
