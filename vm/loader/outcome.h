/* The outcome of a resolution, which JVMS 5.4.3 makes final: a result, or the LinkageError that it ended in.
 * A cell that holds NULL is not resolved yet. */
#pragma once

#include "vm/model/thread.h"

/* A saved error is marked by the lowest bit of its pointer. */
static inline bool outcome_is_error(const void *outcome)
{
    return (uintptr_t)outcome & 1;
}

/* The result, or NULL. The acquire pairs with the exchange in outcome_settle. */
static inline void *outcome_peek(void *const *cell)
{
    void *outcome = LOAD_ACQUIRE(*cell);
    return outcome_is_error(outcome) ? NULL : outcome;
}

/* Returns the result in a cell that is settled, or NULL with its error thrown anew. */
void *outcome_repeat(struct thread *self, void *const *cell);

/* Stores `result` or, when that is NULL, the pending exception if it is a LinkageError. Another thread may
 * have settled the cell first, and then its outcome is this thread's too. Saved errors live in `loader`. */
void *outcome_settle(struct thread *self, struct loader *loader, void **cell, void *result);
