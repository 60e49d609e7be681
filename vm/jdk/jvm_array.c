/* The natives of java.lang.reflect.Array. A type code is that of the newarray instruction. */
#include "agent/format/bytecode.h"
#include "vm/gc/barrier.h"
#include "vm/gc/heap.h"
#include "vm/jdk/unboxing.h"
#include "vm/jni/entry.h"
#include "vm/loader/loader.h"
#include "vm/model/builtins.h"
#include "vm/runtime/allocate.h"
#include "vm/runtime/boxes.h"
#include "vm/runtime/exceptions.h"

static bool check_array(struct thread *self, const struct object *array)
{
    if (!array)
        return throw_null_pointer(self);
    return class_is_array(object_class(array)) ||
           throw_new(self, KNOWN_illegal_argument_exception, "Argument is not an array");
}

static bool check_primitive_array(struct thread *self, const struct object *array)
{
    return check_array(self, array) &&
           (object_class(array)->shape == SHAPE_PRIMITIVE_ARRAY ||
            throw_new(self, KNOWN_illegal_argument_exception, "Argument is not an array of primitive type"));
}

static bool check_index(struct thread *self, const struct object *array, int32_t index)
{
    return (index >= 0 && index < array->length) || throw_without_message(self, KNOWN_array_index_exception);
}

static char element_kind(const struct object *array)
{
    return object_class(array)->component->kind;
}

static void *element_address(const struct object *array, int32_t index)
{
    return ELEMENTS(array, char) + ((size_t)index << object_class(array)->element_shift);
}

JVM_FUNCTION(jint, JVM_GetArrayLength, JNIEnv *env, jobject array)
{
    VM_ENTRY(env);
    return check_array(self, object_of(array)) ? object_of(array)->length : 0;
}

JVM_FUNCTION(jobject, JVM_GetArrayElement, JNIEnv *env, jobject reference, jint index)
{
    VM_ENTRY(env);
    struct object *array = object_of(reference);
    if (!check_array(self, array) || !check_index(self, array, index))
        return NULL;
    char kind = element_kind(array);
    union value value = value_load(element_address(array, index), kind);
    return LOCAL_REF(kind == 'L' ? ref_decode(value.ref) : box_new(self, kind, value));
}

JVM_FUNCTION(jvalue, JVM_GetPrimitiveArrayElement, JNIEnv *env, jobject reference, jint index, jint type_code)
{
    VM_ENTRY(env);
    struct object *array = object_of(reference);
    union value value = NO_VALUE;
    if (check_primitive_array(self, array) && check_index(self, array, index)) {
        value = value_load(element_address(array, index), element_kind(array));
        widen_value(self, &value, element_kind(array), bytecode_array_kind(type_code));
    }
    return (jvalue){ .j = value.j };
}

JVM_FUNCTION(void, JVM_SetArrayElement, JNIEnv *env, jobject reference, jint index, jobject element)
{
    VM_ENTRY(env);
    struct object *array = object_of(reference), *object = object_of(element);
    if (!check_array(self, array))
        return;
    char kind = element_kind(array);
    union value value;
    if (kind != 'L' && !object)
        throw_without_message(self, KNOWN_illegal_argument_exception);
    else if (!check_index(self, array, index))
        return;
    else if (kind != 'L') {
        if (unbox_value(self, object, kind, &value))
            value_store(element_address(array, index), kind, value);
    } else if (object && !class_is_subtype(object_class(object), object_class(array)->component))
        throw_new(self, KNOWN_illegal_argument_exception, "array element type mismatch");
    else
        heap_store_element(array, index, object);
}

JVM_FUNCTION(void, JVM_SetPrimitiveArrayElement, JNIEnv *env, jobject reference, jint index, jvalue element,
             unsigned char type_code)
{
    VM_ENTRY(env);
    struct object *array = object_of(reference);
    char kind = bytecode_array_kind(type_code);
    union value value = value_load(&element, kind);
    if (check_primitive_array(self, array) && check_index(self, array, index) &&
        widen_value(self, &value, kind, element_kind(array)))
        value_store(element_address(array, index), element_kind(array), value);
}

static struct object *new_array(struct thread *self, jclass component, unsigned rank, const int32_t *lengths)
{
    if (!object_of(component)) {
        throw_null_pointer(self);
        return NULL;
    }
    for (unsigned i = 0; i < rank; i++) {
        if (lengths[i] < 0) {
            throw_new(self, KNOWN_negative_array_size_exception, "%d", lengths[i]);
            return NULL;
        }
    }
    struct class *class = class_of(component);
    if (class->kind == 'V' || strspn(class->name->text, "[") + rank > MAX_ARRAY_DIMENSIONS) {
        throw_without_message(self, KNOWN_illegal_argument_exception);
        return NULL;
    }
    for (unsigned i = 0; i < rank && class; i++)
        class = class_array_of(self, class);
    return class ? array_new_multi(self, class, rank, lengths) : NULL;
}

JVM_FUNCTION(jobject, JVM_NewArray, JNIEnv *env, jclass component, jint length)
{
    VM_ENTRY(env);
    return LOCAL_REF(new_array(self, component, 1, &length));
}

JVM_FUNCTION(jobject, JVM_NewMultiArray, JNIEnv *env, jclass component, jintArray dimensions)
{
    VM_ENTRY(env);
    struct object *array = object_of(dimensions);
    if (!array || !component) {
        throw_null_pointer(self);
        return NULL;
    }
    if (array->length == 0 || array->length > MAX_ARRAY_DIMENSIONS) {
        throw_without_message(self, KNOWN_illegal_argument_exception);
        return NULL;
    }
    int32_t lengths[MAX_ARRAY_DIMENSIONS];
    memcpy(lengths, ELEMENTS(array, int32_t), array->length * sizeof *lengths);
    return LOCAL_REF(new_array(self, component, array->length, lengths));
}

/* The load pairs with the release that publishes a new array class. */
static bool quick_new_array(struct thread *self, union value *args)
{
    int32_t length = args[1].i;
    struct class *class = args[0].ref ? LOAD_ACQUIRE(mirror_class(ref_decode(args[0].ref))->array) : NULL;
    struct object *array = class ? array_try_new(self, class, length) : NULL;
    if (!array)
        return false;
    args[0] = REF_VALUE(array);
    return true;
}

static bool quick_length(UNUSED struct thread *self, union value *args)
{
    struct object *array = ref_decode(args[0].ref);
    if (!array || !class_is_array(object_class(array)))
        return false;
    args[0] = INT_VALUE(array->length);
    return true;
}

BUILTINS(array, "java/lang/reflect/Array", { "newArray", NULL, .intrinsic = quick_new_array },
         { "getLength", NULL, .intrinsic = quick_length });
