/* How a JVM was launched, worked out from its command line, argument files and environment. The counters
 * tell the same more reliably, but they may be absent, and they cut each text at 1023 bytes. */
#pragma once

#include "agent/target/procfs.h"

struct launch {
    const char *command;      /* main class, jar or module, then the program's arguments */
    const char *vm_arguments; /* in the order in which they take effect */
    bool embedded;            /* not started by a launcher, so `command` is the host's whole command line */
};

/* What cannot be read, as for another user's process, is left out. */
struct launch launch_read(const struct process *process, struct arena *arena);

bool launch_is_launcher(const char *program);

/* Whether the last of -XX:+NAME and -XX:-NAME in `vm_arguments` is the former. */
bool launch_enables(const char *vm_arguments, const char *name);

/* The main class or jar of `command`; unless `whole`, without its package or folder, as jps prints it. */
char *launch_main(struct arena *arena, const char *command, bool whole);
