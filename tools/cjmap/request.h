/* What follows the colon of -histo: and -dump:, with the options that bear on a written file. */
#pragma once

#include "agent/base/arena.h"

struct request {
    bool live;            /* collect first, so that only reachable objects count */
    const char *file;     /* or NULL */
    const char *parallel; /* -histo: the number of threads, or NULL */
    const char *by;       /* -histo: "space" or "age", or NULL */
    int gzip_level;       /* -dump: 0 for none */
    bool force;
    const char *stage_dir;
    bool json;
};

/* Reads "live,file=heap.hprof". Exits with status 2 for a part that the option does not have. */
void request_parse(struct request *request, const char *parts, bool is_dump, struct arena *arena);
