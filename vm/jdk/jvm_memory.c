/* The natives of Runtime and java.lang.ref that speak to the collector. */
#include "vm/gc/barrier.h"
#include "vm/gc/references.h"
#include "vm/gc/statistics.h"
#include "vm/jni/entry.h"
#include "vm/platform/flags.h"

JVM_FUNCTION(void, JVM_GC, void)
{
    VM_ENTRY_CURRENT();
    if (!vm_flags.DisableExplicitGC)
        heap_collect(self, "System.gc()");
}

JVM_FUNCTION(jlong, JVM_TotalMemory, void)
{
    VM_ENTRY_CURRENT();
    return heap_usage().committed;
}

JVM_FUNCTION(jlong, JVM_FreeMemory, void)
{
    VM_ENTRY_CURRENT();
    struct memory_usage usage = heap_usage();
    return usage.committed - usage.used;
}

JVM_FUNCTION(jlong, JVM_MaxMemory, void)
{
    VM_ENTRY_CURRENT();
    return heap_usage().max;
}

/* Milliseconds since every object was last looked at. */
JVM_FUNCTION(jlong, JVM_MaxObjectInspectionAge, void)
{
    VM_ENTRY_CURRENT();
    return (os_uptime_nanos() - collector_statistics[COLLECTION_FULL].last.end_nanos) / NANOS_PER_MILLI;
}

JVM_FUNCTION(jobject, JVM_GetAndClearReferencePendingList, JNIEnv *env)
{
    VM_ENTRY(env);
    return LOCAL_REF(references_take_pending());
}

JVM_FUNCTION(jboolean, JVM_HasReferencePendingList, JNIEnv *env)
{
    /* Inside the VM, since a collection that is under way may be about to add to the list. */
    VM_ENTRY(env);
    return LOAD_RELAXED(heap.pending_references) != 0;
}

JVM_FUNCTION(void, JVM_WaitForReferencePendingList, JNIEnv *env)
{
    VM_ENTRY(env);
    references_wait_for_pending(self);
}

JVM_FUNCTION(jboolean, JVM_ReferenceRefersTo, JNIEnv *env, jobject reference, jobject object)
{
    VM_ENTRY(env);
    return JDK_REF(object_of(reference), reference_referent) == object_of(object);
}

JVM_FUNCTION(jboolean, JVM_PhantomReferenceRefersTo, JNIEnv *env, jobject reference, jobject object)
{
    return JVM_ReferenceRefersTo(env, reference, object);
}

JVM_FUNCTION(void, JVM_ReferenceClear, JNIEnv *env, jobject reference)
{
    VM_ENTRY(env);
    JDK_SET_REF(object_of(reference), reference_referent, NULL);
}
