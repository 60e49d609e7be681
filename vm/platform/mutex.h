/* A lock for short sections that reach no safepoint. A zeroed mutex is free. */
#pragma once

#include "agent/base/macros.h"

#include <pthread.h>

struct mutex {
    pthread_mutex_t raw;
};

static inline struct mutex *mutex_lock(struct mutex *mutex)
{
    pthread_mutex_lock(&mutex->raw);
    return mutex;
}

static inline void mutex_unlock(struct mutex *mutex)
{
    pthread_mutex_unlock(&mutex->raw);
}

static inline void mutex_unlock_indirect(struct mutex **mutex)
{
    mutex_unlock(*mutex);
}

/* Holds the mutex to the end of the scope. */
#define MUTEX_SCOPE(mutex_)               \
    UNUSED CLEANUP(mutex_unlock_indirect) \
    struct mutex *held_ = mutex_lock(mutex_)
