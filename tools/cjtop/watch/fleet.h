/* All the JVMs that are running, with the figures that procfs and their counters give. */
#pragma once

#include "tools/cjtop/columns.h"

/* A zeroed fleet is ready for its first sample. */
struct fleet {
    struct jvm_row *rows; /* the busiest first; they last until the next sample */
    size_t count;
    struct arena arena;
    struct map vitals_by_pid;
};

bool fleet_sample(struct fleet *fleet, struct error *err);
void fleet_deinit(struct fleet *fleet);
