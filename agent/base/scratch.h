/* Large working arrays. They lie in memory while a budget lasts, and after that in nameless files, which the
 * kernel pages in and out as it must. Not thread-safe, but for scratch_discard. */
#pragma once

#include "agent/base/error.h"
#include "agent/base/vector.h"

struct scratch_block {
    void *start;
    size_t size;
    bool on_disk;
};

struct scratch {
    const char *directory;
    uint64_t budget;  /* bytes that may lie in memory */
    uint64_t spilled; /* bytes that have gone to files */
    VECTOR(struct scratch_block) blocks;
};

/* Zero-filled. A page costs no memory until it is touched. Returns NULL on failure. */
void *scratch_alloc(struct scratch *scratch, size_t size, struct error *err);
#define SCRATCH_ARRAY(scratch, type, count, err) ((type *)scratch_alloc(scratch, sizeof(type) * (count), err))

/* Accepts NULL. */
void scratch_free(struct scratch *scratch, void *block);

/* Gives back the whole pages in a range of a block. The range must not be read again. */
void scratch_discard(void *from, void *to);

/* Opens a private file without a name in the directory. Returns -1 on failure. */
int scratch_open_file(const struct scratch *scratch, struct error *err);

/* Frees the blocks that remain, so failing work need not free its own. */
void scratch_deinit(struct scratch *scratch);
