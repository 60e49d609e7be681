#include "agent/base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

struct job {
    parallel_task *task;
    void *context;
    size_t count;
    atomic_size_t next_item;
    atomic_uint next_worker;
};

static void *work(void *argument)
{
    struct job *job = argument;
    unsigned worker = job->next_worker++;
    for (size_t item; (item = job->next_item++) < job->count;)
        job->task(job->context, item, worker);
    return NULL;
}

static size_t usable_processors(void)
{
    cpu_set_t set;
    /* The call fails only when there are more processors than the set can hold. */
    return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : CPU_SETSIZE;
}

void parallel_for(size_t count, parallel_task *task, void *context)
{
    struct job job = { task, context, count };
    size_t workers = MIN(MIN(usable_processors(), count), PARALLEL_MAX_WORKERS), started = 0;
    pthread_t threads[PARALLEL_MAX_WORKERS];
    while (started + 1 < workers && pthread_create(&threads[started], NULL, work, &job) == 0)
        started++;
    work(&job);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}
