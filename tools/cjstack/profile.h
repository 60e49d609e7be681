/* cjstack --profile */
#pragma once

#include "agent/base/error.h"

struct profile_request {
    int64_t duration_ns;
    bool wall, json;
    /* NULL for the top methods, "-" for collapsed stacks on standard output, or a file for those. A file
     * whose name ends in .html gets a flame graph. */
    const char *output;
    bool force;
};

/* An interrupt, or the JVM's exit, ends the sampling early; what was taken is still reported. */
bool profile_report(const char *target, const struct profile_request *request, struct error *err);
