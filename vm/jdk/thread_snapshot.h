/* The stacks of stopped threads, kept so that Java objects can be made from them afterwards. */
#pragma once

#include "agent/base/vector.h"
#include "vm/runtime/backtrace.h"

typedef VECTOR(struct trace_entry) stack_snapshot;

/* Records at most `max_depth` calls. The thread is `self`, or is stopped. It makes handles, in the caller's
 * scope, that keep the methods loaded. Does not stop. */
void stack_snapshot_take(struct thread *self, const struct thread *thread, size_t max_depth,
                         stack_snapshot *snapshot);
/* A StackTraceElement[], or NULL with an exception pending. */
struct object *stack_snapshot_elements(struct thread *self, const stack_snapshot *snapshot);
