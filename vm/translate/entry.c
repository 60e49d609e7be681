#include "vm/translate/entry.h"

#include "agent/base/alloc.h"
#include "vm/model/builtins.h"

enum { FIRST_ITABLE_SIZE = 4 };

static struct mutex entry_lock;

static struct op *write_op(struct op *op, enum opcode opcode, void *word)
{
    op->handler = op_handler(opcode);
    op->words[0].pointer = word;
    return (struct op *)&op->words[1];
}

static struct op *new_stub(struct loader *loader, size_t op_count)
{
    return loader_alloc(loader, op_count * (sizeof(struct op) + sizeof(union word)));
}

bool method_install_stub(struct method *method)
{
    const struct builtin *builtin = builtin_find(method);
    if (!(method->access & (ACC_NATIVE | ACC_ABSTRACT)) && !(builtin && builtin->function))
        return false;
    struct op *stub = new_stub(method->holder->loader, 2), *op = stub;
    if (builtin && builtin->intrinsic)
        op = write_op(op, OP_INTRINSIC, builtin->intrinsic);
    write_op(op, method->access & ACC_ABSTRACT ? OP_ABSTRACT : OP_NATIVE, builtin ? builtin->function : NULL);
    STORE_RELEASE(method->entry, stub);
    return true;
}

static const struct linker_row {
    const char *name;
    enum handle_kind kind;
} linker_rows[] = {
    { "invokeBasic", 0 },
    { "linkToVirtual", REF_INVOKE_VIRTUAL },
    { "linkToStatic", REF_INVOKE_STATIC },
    { "linkToSpecial", REF_INVOKE_SPECIAL },
    { "linkToInterface", REF_INVOKE_INTERFACE },
};

static struct method *make_linker(const struct method *declared, const struct symbol *descriptor,
                                  enum handle_kind kind)
{
    struct op *stub = new_stub(&boot_loader, 1);
    write_op(stub, kind ? OP_LINK_TO : OP_INVOKE_BASIC, NULL);
    stub->x = kind;
    char result = descriptor_return_type(descriptor->text).chars[0];
    struct method *linker = loader_alloc(&boot_loader, sizeof *linker);
    *linker = *declared;
    linker->entry = stub;
    linker->descriptor = descriptor;
    linker->access &= ~ACC_VARARGS;
    linker->hints |= METHOD_HIDDEN;
    linker->result = descriptor_is_reference(result) ? 'L' : result;
    linker->arg_count = !method_is_static(declared) + descriptor_parameter_count(descriptor->text);
    return linker;
}

struct method *linker_for(const struct method *declared, const struct symbol *descriptor)
{
    static struct map linkers[COUNT_OF(linker_rows)];
    for (size_t i = 0; i < COUNT_OF(linker_rows); i++) {
        if (strcmp(linker_rows[i].name, declared->name->text) != 0)
            continue;
        descriptor = symbol_intern(symbol_utf8(descriptor));
        MUTEX_SCOPE(&entry_lock);
        struct map_entry *entry = map_insert(&linkers[i], (uintptr_t)descriptor);
        if (!entry->pointer)
            entry->pointer = make_linker(declared, descriptor, linker_rows[i].kind);
        return entry->pointer;
    }
    return NULL;
}

static void itable_insert(struct itable *table, struct itable_entry added)
{
    uint32_t at = itable_hash(added.declared);
    while (table->entries[at & table->mask].declared)
        at++;
    table->entries[at & table->mask].selected = added.selected;
    STORE_RELEASE(table->entries[at & table->mask].declared, added.declared);
    table->count++;
}

void itable_add(struct class *class, struct method *declared, struct method *selected)
{
    MUTEX_SCOPE(&entry_lock);
    struct itable *table = class->itable;
    if (itable_find(class, declared))
        return;
    if (!table || table->count * 2 > table->mask) {
        const struct itable *old = table;
        uint32_t size = old ? (old->mask + 1) * 2 : FIRST_ITABLE_SIZE;
        table = loader_alloc(class->loader, sizeof *table + size * sizeof *table->entries);
        table->mask = size - 1;
        for (uint32_t i = 0; old && i <= old->mask; i++)
            if (old->entries[i].declared)
                itable_insert(table, old->entries[i]);
    }
    itable_insert(table, (struct itable_entry){ declared, selected });
    STORE_RELEASE(class->itable, table);
}
