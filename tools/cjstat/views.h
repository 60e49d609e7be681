/* jstat's views: which columns each has, and how a column follows from the counters. */
#pragma once

#include "agent/format/perfdata.h"

struct view {
    const char *option, *help;
    const char *columns; /* their keys, separated by spaces */
};

enum { VIEW_COUNT = 12 };
extern const struct view views[VIEW_COUNT];

enum formula {
    COUNT,     /* the sum of the counters */
    KILOBYTES, /* the same, from bytes */
    SECONDS,   /* the same, from ticks */
    PAUSES,    /* like SECONDS, but a collector that is absent counts as none */
    PERCENT,   /* the first as a share of the second */
    TEXT,
    UPTIME,
};

struct column {
    const char *key; /* the title, then "/" and more if another column has the same title */
    enum formula formula;
    int width, decimals;
    const char *counters[3];
};

const struct column *column_find(const char *key);

struct cell {
    double number;    /* NAN when unknown */
    const char *text; /* for TEXT; NULL when unknown */
    bool lags;        /* a heap space's use, as of the last collection */
};

struct cell column_evaluate(const struct column *column, const struct perfdata *data);
