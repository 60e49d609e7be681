/* Tells the log, the statistics and the listeners of each collection. Private to vm/gc. */
#pragma once

#include "vm/gc/statistics.h"
#include "vm/gc/young.h"

#include <sys/resource.h>

struct pause {
    struct collection collection;
    int64_t phase_start;
    struct rusage cpu_before;
};

void report_start_of_heap(void);

void report_begin(struct pause *pause, enum collection_kind kind, const char *cause);
/* As a phase ends. */
void report_phase(struct pause *pause, const char *name);
void report_survivors(const struct pause *pause, const struct young_result *result);
void report_end(struct pause *pause);
