#include "vm/runtime/thread_list.h"

#include "agent/base/alloc.h"
#include "vm/model/frame.h"
#include "vm/runtime/threads.h"
#include "vm/safepoint/safepoint.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    /* Our frames are about as large as HotSpot's interpreted ones, and twice its compiled ones. */
    JAVA_STACK_FACTOR = 2,
    /* A call checks only where the new frame begins, so the largest frame must fit above the limit. */
    STACK_SLACK = (UINT16_MAX + 1) * sizeof(union value) + STACK_RESERVE + 64 * KIB,
    HANDLE_BYTES = 16 * MIB,
};

const void *thread_jni_functions;
struct thread_statistics thread_statistics;

static struct mutex pool_lock;
static struct thread *pool;
static uint64_t ids_used;
static pthread_cond_t list_shrank = PTHREAD_COND_INITIALIZER;

static struct thread *take_from_pool(void)
{
    MUTEX_SCOPE(&pool_lock);
    struct thread *thread = pool;
    if (thread) {
        pool = thread->next;
        *thread = (struct thread){ .lock_id = thread->lock_id, .hash_seed = thread->hash_seed };
    } else if (ids_used < MARK_OWNER_MAX) {
        /* Its own cache lines, since the allocation buffer in it changes all the time. */
        thread = memset(aligned_alloc(64, align_up(sizeof *thread, 64)), 0, sizeof *thread);
        thread->lock_id = ++ids_used << MARK_OWNER_SHIFT;
        thread->hash_seed = hash_u64(ids_used) | 1;
    }
    return thread;
}

static bool map_stacks(struct thread *thread, size_t stack_size)
{
    size_t java_bytes = align_up(stack_size * JAVA_STACK_FACTOR, OS_PAGE_SIZE), lock_bytes = java_bytes;
    thread->mapping_size = lock_bytes + HANDLE_BYTES + java_bytes + STACK_SLACK;
    char *mapping = os_map(thread->mapping_size);
    if (!mapping)
        return false;
    /* A thread touches a few pages of each part, and a huge page for each would cost megabytes. */
    madvise(mapping, thread->mapping_size, MADV_NOHUGEPAGE);
    thread->locks = thread->locks_top = (struct lock_record *)mapping;
    thread->locks_end = (struct lock_record *)(mapping + lock_bytes);
    thread->handles = thread->handles_top = (ref_t *)thread->locks_end;
    thread->handles_end = (ref_t *)(mapping + lock_bytes + HANDLE_BYTES);
    thread->stack = (char *)thread->handles_end;
    thread->stack_end = thread->stack + java_bytes;
    thread->frame = (union value *)thread->stack + FRAME_HEADER_SLOTS;
    return true;
}

struct thread *thread_allocate(size_t stack_size, bool daemon)
{
    struct thread *thread = take_from_pool();
    if (!thread)
        return NULL;
    if (!map_stacks(thread, MIN(stack_size, GIB))) {
        thread_free(thread);
        return NULL;
    }
    thread->jni_functions = thread_jni_functions;
    thread->state = THREAD_BLOCKED;
    thread->status = STATUS_RUNNABLE;
    thread->daemon = daemon;
    thread->start_nanos = os_uptime_nanos();
    thread_disarm_polls(thread);
    return thread;
}

void thread_free(struct thread *thread)
{
    if (thread->locks)
        os_unmap(thread->locks, thread->mapping_size);
    MUTEX_SCOPE(&pool_lock);
    thread->next = pool;
    pool = thread;
}

void thread_bind(struct thread *self)
{
    pthread_attr_t attributes;
    void *lowest;
    size_t size;
    self->pthread = pthread_self();
    self->os_id = gettid();
    VM_CHECK(pthread_getattr_np(self->pthread, &attributes) == 0);
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    self->native_stack_limit = (char *)lowest + MIN(NATIVE_STACK_RESERVE, size / 2);
    current_thread = self;
}

/* Threads are listed in the order that they started, as thread dumps show them. */
static struct thread *last_thread;

void thread_list_add(struct thread *thread)
{
    thread->previous = last_thread;
    *(last_thread ? &last_thread->next : &all_threads) = thread;
    last_thread = thread;
    thread_statistics.started++;
    thread_statistics.live++;
    thread_statistics.daemons += thread->daemon;
    thread_statistics.peak = MAX(thread_statistics.peak, thread_statistics.live);
}

void thread_list_remove(struct thread *thread)
{
    *(thread->previous ? &thread->previous->next : &all_threads) = thread->next;
    *(thread->next ? &thread->next->previous : &last_thread) = thread->previous;
    pthread_cond_broadcast(&list_shrank);
}

void thread_list_count_exit(struct thread *thread)
{
    thread_statistics.live--;
    thread_statistics.daemons -= thread->daemon;
}

static bool other_non_daemon_exists(const struct thread *self)
{
    THREADS_FOREACH (thread)
        if (thread != self && !thread->daemon)
            return true;
    return false;
}

void threads_wait_for_non_daemons(struct thread *self)
{
    BLOCKING_MUTEX_SCOPE(self, &threads_lock);
    while (other_non_daemon_exists(self))
        condition_wait_blocking(self, &list_shrank, &threads_lock);
}
