/* Runs a monitor on a thread of its own, so that the screen never waits for the JVM. */
#pragma once

#include "agent/base/clock.h"
#include "tools/cjtop/watch/monitor.h"

/* CPU figures need two samples, and the user should not wait a whole interval for the second. */
#define FIRST_INTERVAL (200 * NS_PER_MS)

struct worker;

/* Takes over the monitor, even on failure. Call with the screen open. */
struct worker *worker_start(struct monitor *monitor, int64_t interval_ns, struct error *err);
/* Returns at once: the thread frees everything when its present step is over. Release pictures first, as they
 * point into the monitor. */
void worker_stop(struct worker *worker);

void worker_wish(struct worker *worker, const struct wishes *wishes);
/* Readable while there is a newer picture than the last one taken. */
int worker_wake_fd(const struct worker *worker);
void worker_take(struct worker *worker, struct picture *picture);
