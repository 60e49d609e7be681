/* Puts the C frames of each thread among its Java frames. */
#pragma once

#include "agent/model/threads.h"
#include "agent/target/unwinder.h"

/* The target must still be paused as it was when the threads were read.
 * The frames have no names until mixed_stacks_name, which is slow and needs no pause. */
void mixed_stacks_unwind(struct unwinder *unwinder, struct memory *memory, struct arena *arena,
                         struct model_threads *threads);
void mixed_stacks_name(struct unwinder *unwinder, struct arena *arena, struct model_threads *threads);
