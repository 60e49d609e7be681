/* The VM's performance counters, which it shares with tools through /tmp/hsperfdata_USER/PID. Safe from any
 * thread; no safepoint. */
#pragma once

#include "agent/format/perfdata.h"

/* Adds a counter and returns its zeroed value, which stays where it is: an int64_t when `vector_length` is 0,
 * or else that many bytes. NULL when the name is taken. Once the file is full, values are kept outside it. */
void *counters_add(const char *name, enum perfdata_units units, enum perfdata_variability variability,
                   size_t vector_length);

/* The header and entries, for Perf.attach on this VM. */
void *counters_memory(size_t *size);

/* For the rest of vm/service. */

enum { COUNTERS_SIZE = 32 * KIB };

extern struct perfdata_header *counters_header;

void counters_init(void);
void counters_mark_accessible(void);
void counters_remove_file(void);
/* Removes this user's files that killed JVMs have left. */
void counters_remove_stale_files(void);
