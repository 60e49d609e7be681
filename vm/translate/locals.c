/* Local variables. Arguments arrive one to a register, so those come first, and the other locals follow.
 *
 * What is known of a local that is assigned once holds wherever it is read. In an inlined method such a local
 * needs no register when its value is a constant or lies in a caller's register. The outermost method always
 * stores, since a running frame can move from one translation to the next. */
#include "vm/translate/translator.h"

static void give_home(struct translator *t, struct activation *activation, uint32_t local)
{
    activation->homes[local] = claim_register(t, activation->first_temporary++);
}

static void bind_parameter(struct translator *t, struct activation *activation, uint32_t local, char kind,
                           unsigned position)
{
    bool is_assigned = activation->flow.stores[local] > 0;
    if (is_assigned)
        activation->flow.stores[local] = 2;
    if (!activation->caller || is_assigned)
        give_home(t, activation, local);
    if (!activation->caller)
        activation->locals[local] =
            register_operand(type_of_kind(kind) == 'A' ? 'L' : type_of_kind(kind), position);
    else
        activation->locals[local] =
            t->stack.items[activation->stack_base - activation->method->arg_count + position];
}

static uint32_t bind_parameters(struct translator *t, struct activation *activation)
{
    const struct method *method = activation->method;
    uint32_t local = 0, position = 0;
    if (!method_is_static(method)) {
        bind_parameter(t, activation, local++, 'L', position++);
        struct operand *receiver = &activation->locals[0];
        receiver->non_null = true;
        if (!receiver->exact && !class_is_interface(method->holder) &&
            !(receiver->class && class_is_subtype(receiver->class, method->holder))) {
            receiver->class = method->holder;
            receiver->exact = method->holder->access & ACC_FINAL;
        }
    }
    for (const char *at = method->descriptor->text + 1; *at != ')';) {
        char kind = descriptor_next(&at).chars[0];
        bind_parameter(t, activation, local, kind, position++);
        local += descriptor_slots(kind);
    }
    return local;
}

void locals_init(struct translator *t, struct activation *activation)
{
    uint32_t count = activation->flow.local_count;
    activation->homes = memset(ARENA_ARRAY(&t->arena, uint16_t, count), 0xFF, count * sizeof(uint16_t));
    activation->locals = ARENA_ARRAY(&t->arena, struct operand, count);
    activation->refs = ARENA_ARRAY(&t->arena, uint64_t, activation->flow.ref_words);
    activation->ref_list = NO_REFS;
    activation->first_temporary = activation->first_register;
    uint32_t parameter_slots = bind_parameters(t, activation);
    for (uint32_t local = 0; local < count; local++)
        if (activation->flow.stores[local] > 0 && activation->homes[local] == NO_HOME)
            give_home(t, activation, local);
    for (uint32_t local = 0; activation->caller && local < parameter_slots; local++) {
        if (activation->locals[local].type && activation->homes[local] != NO_HOME) {
            push(t, activation->locals[local]);
            pop_into(t, activation->homes[local]);
        }
    }
}

void translate_load(struct translator *t, uint16_t local, char type)
{
    const struct activation *activation = t->top;
    if (activation->flow.stores[local] <= 1 && activation->locals[local].type)
        push(t, activation->locals[local]);
    else
        push(t, (struct operand){ .type = type, .reg = activation->homes[local] });
}

/* The local leaves the stack maps, so an operand that was loaded from it cannot stay in its register. */
static void overwrite_with_upper_half(struct translator *t, uint16_t local)
{
    if (t->top->homes[local] != NO_HOME)
        evict(t, t->top->homes[local]);
    set_local_ref(t, local, false);
}

void translate_store(struct translator *t, uint16_t local)
{
    struct activation *activation = t->top;
    struct operand value = *peek(t, 0);
    bool is_only_store = activation->flow.stores[local] == 1;
    if (is_only_store && activation->caller &&
        (value.is_constant || value.reg < activation->first_register)) {
        drop(t, 1);
        activation->homes[local] = NO_HOME;
    } else {
        pop_into(t, activation->homes[local]);
        value.reg = activation->homes[local];
    }
    activation->locals[local] = value;
    set_local_ref(t, local, value.type == 'A');
    if (descriptor_slots(value.type) == 2)
        overwrite_with_upper_half(t, local + 1);
}

void translate_increment(struct translator *t, uint16_t local, int32_t amount)
{
    uint16_t home = t->top->homes[local];
    evict(t, home);
    emit(t, (struct insn){ .opcode = OP_ADD_IMM, .a = home, .b = home, .x = amount, .has_result = true });
}
