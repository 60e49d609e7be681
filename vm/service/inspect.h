/* Running the agent on the VM's own memory. `self` is the calling thread, or NULL if that is not attached. */
#pragma once

#include "agent/model/reader.h"
#include "vm/model/thread.h"

#include <stdio.h>

struct inspection {
    const char *reason;           /* a constant, for the safepoint log */
    const char *collection_cause; /* HotSpot's words for a full collection to make first, or NULL */
    /* Allocates no Java object. In a snapshot it runs in another process, so only its output comes back. */
    bool (*run)(struct reader *reader, const void *options, FILE *out, struct error *err);
    const void *options;
};

/* For a caller that keeps the VM still by itself. */
bool inspect_now(const struct inspection *inspection, FILE *out, struct error *err);

/* `out` is written while the world is stopped, so it must not block. */
bool inspect_at_safepoint(struct thread *self, const struct inspection *inspection, FILE *out,
                          struct error *err);

/* Stops the world just to fork, and works in the child. If a second copy of the heap might not fit in memory,
 * it works at a safepoint instead. The child keeps no descriptor of the program's but `file`, which may be
 * -1. */
bool inspect_in_snapshot(struct thread *self, const struct inspection *inspection, int file, FILE *out,
                         struct error *err);
