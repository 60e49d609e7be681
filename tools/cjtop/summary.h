/* The header's facts in words, for the screen and for batch mode. */
#pragma once

#include "tools/cjtop/picture.h"

struct meter {
    const char *label;
    double share; /* negative when unknown */
    const char *figures;
};

struct fact {
    const char *label, *text;
};

enum { METER_CPU, METER_HEAP, MAX_METERS = 6 };
enum { FACT_GC, FACT_PAUSES, FACT_PROCESS, FACT_LIMITS, FACT_COUNT };

struct summary {
    const char *vm; /* make, version, collector and uptime */
    struct meter meters[MAX_METERS];
    size_t meter_count;
    struct fact facts[FACT_COUNT];
};

struct summary summary_of(struct arena *arena, const struct sample *sample);
/* The processors that the JVM can keep busy. */
double sample_cpu_capacity(const struct sample *sample);
