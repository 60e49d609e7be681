/* The busiest threads: what top -H, a hex conversion and a search through a dump would find. */
#pragma once

#include "tools/common/query.h"

struct hot_request {
    size_t count;
    int64_t interval; /* over which CPU time is measured */
    struct thread_query query;
    bool json;
    bool with_virtual;
    const char *stage_dir;
};

/* Ranks the threads of `target`, or of every JVM for NULL, and prints the busiest with their stacks. */
bool hot_report(const char *target, const struct hot_request *request, struct error *err);
