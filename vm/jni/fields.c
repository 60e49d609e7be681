/* JNI's field functions. A jfieldID is the struct field. */
#include "agent/base/alloc.h"
#include "vm/gc/barrier.h"
#include "vm/jni/functions.h"
#include "vm/jni/reflection.h"
#include "vm/loader/link.h"
#include "vm/loader/resolve.h"
#include "vm/runtime/exceptions.h"

static struct field *field_of(jfieldID id)
{
    return (struct field *)id;
}

static jfieldID field_id(JNIEnv *env, jclass holder, const char *name, const char *descriptor,
                         enum handle_kind kind)
{
    VM_ENTRY(env);
    struct member_request request = { class_of(holder), symbol_find(utf8_of(name)),
                                      symbol_find(utf8_of(descriptor)), NULL };
    if (!class_initialize(self, request.class))
        return NULL;
    struct field *field = request.name && request.descriptor ? resolve_field(self, &request, kind) : NULL;
    if (field)
        return (jfieldID)field;
    self->exception = 0;
    AUTO_FREE char *class_name = class_java_name(request.class);
    if (kind == REF_GET_STATIC)
        throw_new(self, KNOWN_no_such_field_error, "%s", name);
    else
        throw_new(self, KNOWN_no_such_field_error, "%s.%s %s", class_name, name, descriptor);
    return NULL;
}

jfieldID jni_GetFieldID(JNIEnv *env, jclass class, const char *name, const char *descriptor)
{
    return field_id(env, class, name, descriptor, REF_GET_FIELD);
}

jfieldID jni_GetStaticFieldID(JNIEnv *env, jclass class, const char *name, const char *descriptor)
{
    return field_id(env, class, name, descriptor, REF_GET_STATIC);
}

jfieldID jni_FromReflectedField(JNIEnv *env, jobject reflected)
{
    VM_ENTRY(env);
    struct field *field = field_of_reflected(object_of(reflected));
    return class_initialize(self, field->holder) ? (jfieldID)field : NULL;
}

jobject jni_ToReflectedField(JNIEnv *env, UNUSED jclass class, jfieldID id, UNUSED jboolean is_static)
{
    VM_ENTRY(env);
    return LOCAL_REF(reflect_field(self, field_of(id)));
}

/* A static field lies in the mirror of the class that declares it, whichever class the caller names. */
static void *field_address(jobject owner, jfieldID id)
{
    const struct field *field = field_of(id);
    struct object *base = field->access & ACC_STATIC ? class_mirror(field->holder) : object_of(owner);
    return (char *)base + field->offset;
}

jobject jni_GetObjectField(JNIEnv *env, jobject owner, jfieldID id)
{
    VM_ENTRY(env);
    return LOCAL_REF(ref_decode(*(ref_t *)field_address(owner, id)));
}

void jni_SetObjectField(JNIEnv *env, jobject owner, jfieldID id, jobject value)
{
    VM_ENTRY(env);
    heap_store_slot(field_address(owner, id), ref_encode(object_of(value)));
}

static union value get_primitive(JNIEnv *env, jobject owner, jfieldID id, char kind)
{
    VM_ENTRY(env);
    return value_load(field_address(owner, id), kind);
}

static void set_primitive(JNIEnv *env, jobject owner, jfieldID id, char kind, union value value)
{
    VM_ENTRY(env);
    value_store(field_address(owner, id), kind, value);
}

#define DEFINE_STATIC_ACCESSORS(Name, type)                                             \
    type jni_GetStatic##Name##Field(JNIEnv *env, jclass class, jfieldID id)             \
    {                                                                                   \
        return jni_Get##Name##Field(env, class, id);                                    \
    }                                                                                   \
    void jni_SetStatic##Name##Field(JNIEnv *env, jclass class, jfieldID id, type value) \
    {                                                                                   \
        jni_Set##Name##Field(env, class, id, value);                                    \
    }

#define DEFINE_ACCESSORS(Name, type, kind, member, ...)                            \
    type jni_Get##Name##Field(JNIEnv *env, jobject owner, jfieldID id)             \
    {                                                                              \
        return get_primitive(env, owner, id, kind).member;                         \
    }                                                                              \
    void jni_Set##Name##Field(JNIEnv *env, jobject owner, jfieldID id, type value) \
    {                                                                              \
        set_primitive(env, owner, id, kind, (union value){ .member = value });     \
    }                                                                              \
    DEFINE_STATIC_ACCESSORS(Name, type)

DEFINE_STATIC_ACCESSORS(Object, jobject)
JNI_PRIMITIVE_TYPES(DEFINE_ACCESSORS, )
