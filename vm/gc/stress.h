/* GCStressInterval: moves objects far more often than need be, to find code that keeps a raw pointer or
 * forgets the barrier. Threads get no buffers then, so that every allocation is counted. Private to vm/gc. */
#pragma once

#include "vm/model/thread.h"

/* Collects once in GCStressInterval calls on average, at points that GCStressSeed decides. */
void stress_count_allocation(struct thread *self);
