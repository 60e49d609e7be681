/* The life of a Java thread. */
#pragma once

#include "vm/model/jdk.h"
#include "vm/model/thread.h"

/* JNI's function table, which every new thread points to. */
extern const void *thread_jni_functions;

struct thread_statistics {
    int64_t live, daemons, peak, started;
    int64_t allocated_by_ended; /* in bytes */
};

/* Changes under threads_lock. */
extern struct thread_statistics thread_statistics;

/* Makes the calling OS thread a VM thread, IN_VM, with no Thread object yet. NULL when resources are short.
 */
struct thread *thread_attach(bool daemon);
/* Gives it its Thread. A NULL name takes the usual default; a null group means the main one. */
bool thread_create_object(struct thread *self, const char *name, struct handle group);
/* Builds the system and main groups and the main thread's Thread. */
bool threads_init_main(struct thread *self);
/* Hands a pending exception to the uncaught handler, ends the Thread, and frees `self`. */
void thread_detach(struct thread *self);

/* Thread.start0. */
bool thread_start(struct thread *self, struct handle object);
/* Starts a daemon in the system group, which runs `body` IN_VM. */
bool thread_start_service(struct thread *self, const char *name, void (*body)(struct thread *self));

/* Returns when `self` is the only thread that is no daemon. */
void threads_wait_for_non_daemons(struct thread *self);

/* NULL unless it is alive. Unless it is the caller's own, the caller holds threads_lock while it uses the
 * result. */
static inline struct thread *thread_of(const struct object *object)
{
    return JDK_GET(object, struct thread *, thread_vm_thread);
}

/* Names the calling thread for the kernel. */
void thread_set_os_name(const struct object *name);

/* Thread.stop0, suspend0 and resume0, on a Thread that may not be alive. */
void thread_stop(struct thread *self, struct handle object, struct handle throwable);
void thread_set_suspended(struct thread *self, struct handle object, bool suspended);
