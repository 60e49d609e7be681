/* Expands a StackMapTable (JVMS 4.7.4). A frame shares its locals with the one before, unless it adds some.
 */
#include "vm/loader/verify/verifier.h"

enum {
    SAME_LOCALS_1_STACK_ITEM = 64,
    RESERVED = 128,
    SAME_LOCALS_1_STACK_ITEM_EXTENDED = 247,
    SAME_EXTENDED = 251,
    FULL = 255
};

static vtype fail(struct verifier *v, const struct cursor *in, const char *problem)
{
    verifier_fail_format(v, "StackMapTable format error: %s",
                         cursor_failed(in) ? "access beyond the end of attribute" : problem);
    return TYPE_TOP;
}

static vtype read_type(struct verifier *v, struct cursor *in)
{
    uint8_t sort = cursor_u8(in);
    if (sort < TYPE_CLASS)
        return sort;
    if (sort > TYPE_UNINITIALIZED)
        return fail(v, in, "bad verification type");
    uint16_t operand = cursor_be16(in);
    if (sort == TYPE_CLASS)
        return classfile_tag(v->file, operand) == CONSTANT_CLASS ? type_of_constant(v, operand)
                                                                 : fail(v, in, "bad class index");
    if (!is_instruction(v, operand) || v->code->bytes[operand] != BC_NEW)
        return fail(v, in, "bad offset for Uninitialized");
    return type_make(TYPE_UNINITIALIZED, operand);
}

/* Gives a copy of the `*length` slots at `slots` with `count` more types. */
static vtype *append_types(struct verifier *v, struct cursor *in, const vtype *slots, uint32_t *length,
                           unsigned count, unsigned limit)
{
    vtype *longer = verifier_new_slots(v, MIN(*length + 2 * count, limit));
    memcpy(longer, slots, *length * sizeof *slots);
    for (; count > 0 && !v->failed; count--) {
        vtype type = read_type(v, in);
        if (*length + type_is_wide(type) >= limit) {
            fail(v, in, "bad type array size");
            break;
        }
        longer[(*length)++] = type;
        if (type_is_wide(type))
            longer[(*length)++] = TYPE_HIGH;
    }
    return longer;
}

static void add_locals(struct verifier *v, struct cursor *in, struct type_frame *frame, unsigned count)
{
    frame->locals = append_types(v, in, frame->locals, &frame->local_count, count, v->code->max_locals);
}

static void add_stack(struct verifier *v, struct cursor *in, struct type_frame *frame, unsigned count)
{
    frame->stack = append_types(v, in, frame->stack, &frame->depth, count, v->code->max_stack);
}

static void chop_locals(struct verifier *v, const struct cursor *in, struct type_frame *frame, unsigned count)
{
    for (; count > 0 && frame->local_count > 0; count--)
        frame->local_count -= frame->locals[frame->local_count - 1] == TYPE_HIGH ? 2 : 1;
    if (count > 0)
        fail(v, in, "bad chop");
}

/* Turns `frame` into the next one, and returns its offset_delta. */
static unsigned read_frame(struct verifier *v, struct cursor *in, struct type_frame *frame)
{
    unsigned form = cursor_u8(in);
    unsigned delta = form < RESERVED ? form % SAME_LOCALS_1_STACK_ITEM : cursor_be16(in);
    frame->depth = 0;
    if (form < SAME_LOCALS_1_STACK_ITEM || form == SAME_EXTENDED)
        return delta;
    if (form < RESERVED || form == SAME_LOCALS_1_STACK_ITEM_EXTENDED) {
        add_stack(v, in, frame, 1);
    } else if (form < SAME_LOCALS_1_STACK_ITEM_EXTENDED) {
        verifier_fail_format(v, "StackMapTable format error: reserved frame type");
    } else if (form < SAME_EXTENDED) {
        chop_locals(v, in, frame, SAME_EXTENDED - form);
    } else if (form < FULL) {
        add_locals(v, in, frame, form - SAME_EXTENDED);
    } else {
        frame->local_count = 0;
        add_locals(v, in, frame, cursor_be16(in));
        add_stack(v, in, frame, cursor_be16(in));
    }
    frame->this_uninitialized = false;
    verifier_spend(v, frame->local_count);
    for (unsigned i = 0; i < frame->local_count; i++)
        frame->this_uninitialized |= frame->locals[i] == TYPE_UNINITIALIZED_THIS;
    for (unsigned i = 0; i < frame->depth; i++)
        frame->this_uninitialized |= frame->stack[i] == TYPE_UNINITIALIZED_THIS;
    return delta;
}

const struct type_frame **read_stack_map(struct verifier *v)
{
    struct slice table = classfile_attribute(v->file, v->code->attributes, "StackMapTable");
    if (table.length == 0)
        return NULL;
    const struct type_frame **frames =
        ARENA_ARRAY(&v->method_arena, const struct type_frame *, v->code->length);
    struct cursor in = cursor_over(table.bytes, table.length);
    struct type_frame frame = v->frame;
    add_locals(v, &in, &frame, 0); /* a copy, since the frame at hand will change */
    int64_t pc = -1;
    for (unsigned left = cursor_be16(&in); left > 0 && !v->failed; left--) {
        pc += 1 + read_frame(v, &in, &frame);
        if (cursor_failed(&in))
            break;
        if (is_instruction(v, pc))
            frames[pc] = arena_copy(&v->method_arena, &frame, sizeof frame);
        else
            verifier_fail(v, "StackMapTable error: bad offset");
    }
    if (cursor_failed(&in) || cursor_remaining(&in) > 0)
        fail(v, &in, "wrong attribute size");
    return frames;
}
