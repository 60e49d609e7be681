/* Samples the stacks of a running JVM from outside, 100 times a second.
 *
 * For a CPU profile, a thread earns one sample for each 10 ms of CPU time that the kernel charges it, and
 * spends it at a tick that finds it running. A crowded machine therefore does not inflate threads that merely
 * wait for a processor. A wall profile counts every Java thread at every tick, but walks a stack again only
 * if its thread has run. Either way a tick costs in proportion to the threads that are active. */
#pragma once

#include "agent/analysis/profile.h"
#include "agent/model/reader.h"
#include "agent/target/memory.h"
#include "agent/target/procfs.h"

struct profiler_options {
    bool wall;
    pid_t only_tid; /* 0 for all threads */
};

struct profiler;

/* The process, its memory and the reader must outlive the profiler. */
struct profiler *profiler_create(const struct process *process, struct memory *memory, struct reader *reader,
                                 struct profiler_options options);
void profiler_destroy(struct profiler *profiler);

/* When profiler_tick is next due. Ticks are spaced at random, so that they cannot lock step with the target.
 */
int64_t profiler_next_tick(const struct profiler *profiler);
/* Fails when the process has exited (ESRCH), or its threads cannot be listed at the first tick. */
bool profiler_tick(struct profiler *profiler, struct error *err);

const struct profile *profiler_profile(const struct profiler *profiler);
/* Why a thread's stack was last refused, or NULL. */
const char *profiler_refusal(const struct profiler *profiler);
