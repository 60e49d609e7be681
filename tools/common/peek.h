/* Single facts from a JVM's memory, for a JVM that shares no counters. These never pause it, and find nothing
 * without the right to read it. */
#pragma once

#include "agent/target/jvm.h"

/* Makes jvm_read_counters work under -XX:+PerfDisableSharedMem, or when the file could not be made. */
void peek_counters(struct jvm *jvm);

/* False when the flag cannot be read. */
bool peek_flag(const struct jvm *jvm, const char *name, bool *enabled);
