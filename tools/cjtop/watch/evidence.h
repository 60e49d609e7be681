/* Keeps what a restart would destroy, as files in a folder. It causes no collection, and masks secrets. */
#pragma once

#include "tools/cjtop/watch/monitor.h"

struct evidence {
    const char *folder; /* made if need be */
    int64_t spacing_ns; /* between the thread dumps */
    bool replace;       /* files that are there already */
    struct error gap;   /* set to the first thing that could not be had; its file says so too */
};

/* The monitor has taken a sample. Fails when a file cannot be written. */
bool evidence_save(struct monitor *monitor, struct evidence *evidence, struct error *err);
