/* cjmap -native: resident memory by use, beside the limit on it. */
#pragma once

#include "agent/analysis/footprint.h"
#include "agent/report/text.h"
#include "agent/target/cgroup.h"

/* `tracking` is the JVM's own summary under -XX:NativeMemoryTracking, or NULL. */
void report_footprint(FILE *out, const struct footprint *footprint, const struct cgroup_limits *limits,
                      const char *tracking);
json_t *footprint_json(const struct footprint *footprint, const struct cgroup_limits *limits,
                       const char *tracking);
