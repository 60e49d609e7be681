/* Surviving SIGBUS, which comes of touching a mapped file beyond its end. This is the one place where the VM
 * jumps out of a call, so guarded work takes no lock and holds nothing that needs releasing. */
#pragma once

#include "agent/base/macros.h"

#include <signal.h>

/* Returns false when a bus error cut the work short. */
bool run_guarded(void (*work)(void *context), void *context);

/* For the handler of SIGBUS. It returns only when the thread is in no guarded work. */
void guarded_work_abandon(const sigset_t *interrupted_mask);
