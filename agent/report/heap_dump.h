/* Writes a heap as HPROF 1.0.2, with its roots and stacks, in one pass and in constant memory. */
#pragma once

#include "agent/model/reader.h"

struct heap_dump_options {
    int gzip_level;                   /* 1 to 9, or 0 for none */
    void (*progress)(uint64_t bytes); /* called about once a megabyte; may be NULL */
};

/* The heap must stay still meanwhile. `fd` stays the caller's, and may be a pipe. After a failure the caller
 * discards what was written. */
bool heap_dump_write(struct reader *reader, int fd, struct heap_dump_options options, struct error *err);
