/* Threads grouped by identical state and stack. */
#pragma once

#include "agent/model/threads.h"

struct stack_group {
    const struct model_thread **threads;
    size_t count;
};

struct stack_groups {
    struct stack_group *items; /* the largest first */
    size_t count;
};

/* Leaves out the VM's own threads, which have no stack. */
struct stack_groups fold_stacks(struct arena *arena, const struct model_threads *threads);
