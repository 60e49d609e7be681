/* The monotonic clock, in nanoseconds. A deadline is a reading of it. */
#pragma once

#include <stdint.h>
#include <time.h>

#define NS_PER_MS INT64_C(1000000)
#define NS_PER_SECOND INT64_C(1000000000)

static inline int64_t clock_read(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static inline int64_t clock_now(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

/* Returns early if a signal is handled. */
static inline void clock_sleep_until(int64_t deadline)
{
    struct timespec until = { deadline / NS_PER_SECOND, deadline % NS_PER_SECOND };
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}
