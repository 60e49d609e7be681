/* The natives of Throwable, StackTraceElement and NullPointerException. */
#include "agent/base/alloc.h"
#include "vm/jdk/null_message.h"
#include "vm/jni/entry.h"
#include "vm/platform/flags.h"
#include "vm/runtime/backtrace.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/strings.h"

JVM_FUNCTION(void, JVM_FillInStackTrace, JNIEnv *env, jthrowable throwable)
{
    VM_ENTRY(env);
    backtrace_fill(self, handle_of(throwable));
}

JVM_FUNCTION(void, JVM_InitStackTraceElementArray, JNIEnv *env, jobjectArray elements, jthrowable throwable)
{
    VM_ENTRY(env);
    int32_t depth = JDK_GET(object_of(throwable), int32_t, throwable_depth);
    if (object_of(elements)->length != depth) {
        throw_without_message(self, KNOWN_index_exception);
        return;
    }
    struct handle element = handle_new(self, NULL);
    for (int32_t i = 0; i < depth && !exception_pending(self); i++) {
        handle_set(element, array_load_ref(object_of(elements), i));
        trace_element_fill(self, element, backtrace_entry(object_of(throwable), i));
    }
}

JVM_FUNCTION(jstring, JVM_GetExtendedNPEMessage, JNIEnv *env, jthrowable reference)
{
    VM_ENTRY(env);
    struct object *throwable = object_of(reference);
    if (!vm_flags.ShowCodeDetailsInExceptionMessages || !JDK_REF(throwable, throwable_backtrace) ||
        JDK_GET(throwable, int32_t, throwable_depth) == 0 || backtrace_hides_top(throwable))
        return NULL;
    struct trace_entry top = backtrace_entry(throwable, 0);
    AUTO_FREE char *message = method_is_native(top.method) ? NULL : null_message(top.method, top.bci);
    return message ? LOCAL_REF(string_of(self, message)) : NULL;
}
