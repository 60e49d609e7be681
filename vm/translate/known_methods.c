/* Library methods that are one instruction, or nothing at all. */
#include "vm/model/jdk.h"
#include "vm/translate/translator.h"

struct known_method_row {
    const char *class, *name, *descriptor;
    bool (*translate)(struct translator *t, const struct method *method, enum opcode opcode);
    enum opcode opcode;
};

static bool unary(struct translator *t, const struct method *method, enum opcode opcode)
{
    translate_unary(t, opcode, method->result);
    return true;
}

static bool binary(struct translator *t, const struct method *method, enum opcode opcode)
{
    translate_binary(t, opcode, method->result);
    return true;
}

static bool same_bits(struct translator *t, const struct method *method, UNUSED enum opcode opcode)
{
    reinterpret(t, method->result);
    return true;
}

static bool current_thread_object(struct translator *t, UNUSED const struct method *method,
                                  enum opcode opcode)
{
    emit_value(t, (struct insn){ .opcode = opcode }, 0, 'L')->non_null = true;
    return true;
}

static bool class_of(struct translator *t, UNUSED const struct method *method, enum opcode opcode)
{
    struct operand *object = peek(t, 0);
    if (object->exact)
        *object = object_operand(class_mirror(object->class), object->class->mirror);
    else
        emit_value(t, (struct insn){ .opcode = opcode, .b = use(t, 0) }, 1, 'L')->non_null = true;
    return true;
}

static bool is_instance(struct translator *t, UNUSED const struct method *method, UNUSED enum opcode opcode)
{
    struct object *mirror = operand_object(peek(t, 1));
    if (!mirror)
        return false;
    if (!outlives_code(t, mirror_class(mirror)))
        retain_object(t, mirror);
    *peek(t, 1) = *peek(t, 0);
    drop(t, 1);
    translate_instance_of(t, mirror_class(mirror));
    return true;
}

/* The library checks the index itself, and these read and write a byte array as chars. */
static bool load_char(struct translator *t, UNUSED const struct method *method, UNUSED enum opcode opcode)
{
    peek(t, 1)->stable_rank = 0;
    translate_array_load(t, 'C');
    return true;
}

static bool store_char(struct translator *t, UNUSED const struct method *method, UNUSED enum opcode opcode)
{
    translate_array_store(t, 'C');
    return true;
}

/* The library asks this to choose between a quick way for constants and a general one. */
static bool is_constant(struct translator *t, UNUSED const struct method *method, UNUSED enum opcode opcode)
{
    *peek(t, 0) = constant_operand('I', INT_VALUE(peek(t, 0)->is_constant));
    return true;
}

static const struct known_method_row rows[] = {
    { "java/lang/Object", "getClass", "()Ljava/lang/Class;", class_of, OP_CLASS_OF },
    { "java/lang/Class", "isInstance", "(Ljava/lang/Object;)Z", is_instance },
    { "java/lang/Thread", "currentThread", "()Ljava/lang/Thread;", current_thread_object, OP_CURRENT_THREAD },
    { "java/lang/StringUTF16", "getChar", "([BI)C", load_char },
    { "java/lang/StringUTF16", "putChar", "([BII)V", store_char },
    { "java/lang/Math", "min", "(II)I", binary, OP_MIN_INT },
    { "java/lang/Math", "max", "(II)I", binary, OP_MAX_INT },
    { "java/lang/Math", "abs", "(D)D", unary, OP_ABS_DOUBLE },
    { "java/lang/Math", "sqrt", "(D)D", unary, OP_SQRT_DOUBLE },
    { "java/lang/Math", "multiplyHigh", "(JJ)J", binary, OP_MUL_HIGH },
    { "java/lang/StrictMath", "sqrt", "(D)D", unary, OP_SQRT_DOUBLE },
    { "java/lang/Integer", "rotateLeft", "(II)I", binary, OP_ROTATE_INT },
    { "java/lang/Integer", "numberOfLeadingZeros", "(I)I", unary, OP_LEADING_ZEROS_INT },
    { "java/lang/Integer", "numberOfTrailingZeros", "(I)I", unary, OP_TRAILING_ZEROS_INT },
    { "java/lang/Integer", "bitCount", "(I)I", unary, OP_BIT_COUNT_INT },
    { "java/lang/Integer", "reverseBytes", "(I)I", unary, OP_REVERSE_BYTES_INT },
    { "java/lang/Long", "rotateLeft", "(JI)J", binary, OP_ROTATE_LONG },
    { "java/lang/Long", "numberOfLeadingZeros", "(J)I", unary, OP_LEADING_ZEROS_LONG },
    { "java/lang/Long", "numberOfTrailingZeros", "(J)I", unary, OP_TRAILING_ZEROS_LONG },
    { "java/lang/Long", "bitCount", "(J)I", unary, OP_BIT_COUNT_LONG },
    { "java/lang/Long", "reverseBytes", "(J)J", unary, OP_REVERSE_BYTES_LONG },
    { "java/lang/Float", "floatToRawIntBits", "(F)I", same_bits },
    { "java/lang/Float", "intBitsToFloat", "(I)F", same_bits },
    { "java/lang/Double", "doubleToRawLongBits", "(D)J", same_bits },
    { "java/lang/Double", "longBitsToDouble", "(J)D", same_bits },
    { "java/lang/invoke/MethodHandleImpl", "isCompileConstant", "(Ljava/lang/Object;)Z", is_constant },
};

bool translate_known_method(struct translator *t, const struct method *method)
{
    /* Translations run one at a time, and these symbols are never freed. */
    static struct map by_name;
    for (size_t i = by_name.count ? COUNT_OF(rows) : 0; i < COUNT_OF(rows); i++)
        map_put(&by_name, (uintptr_t)symbol_of(rows[i].name), NULL);
    if (method->holder->loader != &boot_loader || !map_find(&by_name, (uintptr_t)method->name))
        return false;
    for (const struct known_method_row *row = rows; row < rows + COUNT_OF(rows); row++)
        if (strcmp(row->name, method->name->text) == 0 &&
            strcmp(row->class, method->holder->name->text) == 0 &&
            strcmp(row->descriptor, method->descriptor->text) == 0)
            return row->translate(t, method, row->opcode);
    return false;
}
