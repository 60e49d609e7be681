/* Runs independent pieces of work on all the processors that the process may use. */
#pragma once

#include "agent/base/macros.h"

enum { PARALLEL_MAX_WORKERS = 16 };

/* `worker` is below PARALLEL_MAX_WORKERS, and no two calls in progress share one. */
typedef void parallel_task(void *context, size_t item, unsigned worker);

/* Calls `task` once for each item below `count`, and returns when all calls have. */
void parallel_for(size_t count, parallel_task *task, void *context);
