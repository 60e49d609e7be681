/* Finds the JVMs among the processes that /proc shows, in whatever container or chroot they run. */
#pragma once

#include "agent/target/jvm.h"

struct found_jvm {
    pid_t pid, ns_pid;
    uid_t uid;
    bool accessible; /* false for another user's, which is recognised by its threads' names alone */
    struct launch launch;
    const char *vm_flags; /* from a flags file; this and the next two are NULL without counters */
    const char *vm_name, *java_version;
};

struct found_jvms {
    struct found_jvm *items; /* by pid */
    size_t count;
};

bool discover_jvms(struct arena *arena, struct found_jvms *found, struct error *err);
