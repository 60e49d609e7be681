/* Tells a JVM that is working on a long request from one that hangs. A busy program is no sign of progress,
 * as it may be what keeps the JVM from its safepoint; the signs are a growing file and the JVM's own busy
 * threads. */
#pragma once

#include "agent/target/jvm.h"

struct watch {
    struct jvm *jvm;
    uint64_t (*written)(void *context);
    void *context;
    uint64_t last_written;
    struct task_list workers;
    int64_t last_cpu_ns, last_time;
    int64_t cpu_deadline; /* after which processor time alone is no longer believed */
    int64_t sync_ticks;   /* spent on reaching safepoints before the request, or -1 if that plays no part */
};

/* Call it before sending the request. `written`, which may be NULL, gives the bytes of the JVM's file so far.
 */
struct watch watch_start(struct jvm *jvm, uint64_t (*written)(void *context), void *context);
void watch_deinit(struct watch *watch);

/* Whether the JVM has worked since the last call. `context` is the watch. Shows the file's growth. */
bool watch_makes_progress(void *context);
