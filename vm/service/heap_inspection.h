/* Heap dumps and histograms, taken from a snapshot when there is room for one. `live` collects first. */
#pragma once

#include "agent/base/error.h"
#include "vm/model/thread.h"

#include <stdio.h>

struct heap_dump_request {
    const char *path;
    bool live, overwrite;
    int gzip_level;   /* 0 for none */
    bool before_exit; /* keeps the world stopped throughout, so that no thread can end the VM meanwhile */
};

/* The file appears whole or not at all. `log`, which may be NULL, gets HotSpot's two lines of progress. */
bool heap_inspection_dump(struct thread *self, const struct heap_dump_request *request, FILE *log,
                          struct error *err);

/* `by` is "space" or "age" for a table of each, after a line "== TITLE"; or NULL for one table. */
bool heap_inspection_histogram(struct thread *self, bool live, const char *by, FILE *out, struct error *err);
