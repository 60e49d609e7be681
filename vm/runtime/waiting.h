/* Sleeping, parking and interrupts. */
#pragma once

#include "vm/model/thread.h"

/* Whether `struct contention` measures time. */
extern bool contention_monitoring;

/* Sets the status in the thread and its Thread, and keeps the contention figures. Does not stop. */
void thread_set_status(struct thread *thread, enum thread_status status);

/* Thread.sleep, with its exceptions. */
bool thread_sleep(struct thread *self, int64_t millis);
void thread_yield(struct thread *self);
/* Unsafe.park and unpark. */
void thread_park(struct thread *self, bool absolute, int64_t time);
void thread_unpark(struct thread *self, struct handle object);
/* Thread.interrupt0: wakes a thread whose `interrupted` field is set already. */
void thread_interrupt(struct thread *self, struct handle object);

/* Thread.stop counts as an interrupt, so that it ends a wait. */
bool thread_is_interrupted(const struct thread *self);
/* Clears the interrupt flag, and says whether it was set. */
bool thread_take_interrupt(struct thread *self);

/* The monotonic time `millis` from now, or NO_DEADLINE when that is out of reach. */
int64_t deadline_after_millis(int64_t millis);
/* Blocks until thread_wake or the deadline. It may return early; a wake before the call is not lost. It
 * returns to a suspended thread too, which may have a wake-up to pass on. */
void thread_block(struct thread *self, int64_t deadline);
void thread_wake(struct thread *thread);
