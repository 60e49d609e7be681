#include "tools/cjtop/watch/tracker.h"

#include "agent/base/clock.h"
#include "agent/readers/text/scan.h"
#include "tools/cjtop/watch/vitals.h"

enum { PROBED_THREADS = 8, PROBE_DEPTH = 1024 };

/* A thread that spins on a crowded machine, or in a small container, may get no more than this. */
#define LEAST_SPIN_CPU 0.02

/* Takes over `text`, which may be NULL. */
static void replace_text(const char **slot, const char *text)
{
    free((char *)*slot);
    *slot = text;
}

static void tracked_destroy(struct tracked *tracked)
{
    replace_text(&tracked->row.name, NULL);
    replace_text(&tracked->row.top_frame, NULL);
    task_files_close(&tracked->files);
    free(tracked->thread);
    free(tracked);
}

void tracker_deinit(struct tracker *tracker)
{
    VECTOR_FOREACH (tracked, &tracker->threads)
        tracked_destroy(*tracked);
    VECTOR_DEINIT(&tracker->threads);
    map_deinit(&tracker->by_tid);
    free(tracker->frames);
}

/* Serial collections run on the VM thread. */
static bool is_collector(const char *kernel_name)
{
    static const char *const starts[] = { "VM Thread", "GC Thread", "GC task", "ParGC",   "G1 ",       "CMS ",
                                          "ZWorker",   "XWorker",   "ZDriver", "XDriver", "Shenandoah" };
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (scan_words(&kernel_name, starts[i]))
            return true;
    return false;
}

/* The kernel splits time only by clock ticks, so a short run is split as the thread's whole life was. */
static double user_share(const struct task *before, const struct task *now)
{
    int64_t user = now->user_ns - before->user_ns, system = now->system_ns - before->system_ns;
    if (user + system <= 0) {
        user = now->user_ns;
        system = now->system_ns;
    }
    return user + system > 0 ? (double)user / (user + system) : 1;
}

static void set_rates(struct thread_row *row, const struct task *before, const struct task *now,
                      int64_t interval_ns)
{
    row->cpu = growth_share(before->cpu_ns, now->cpu_ns, interval_ns);
    row->user = row->cpu < 0 ? -1 : row->cpu * user_share(before, now);
    row->system = row->cpu < 0 ? -1 : row->cpu - row->user;
    row->switch_rate = growth_rate(before->switches, now->switches, (double)interval_ns / NS_PER_SECOND);
    row->cpu_ns = now->cpu_ns;
    row->kernel_state = now->state;
}

/* False when the thread has ended. */
static bool measure_thread(struct tracker *tracker, const struct process *process, struct tracked *tracked)
{
    struct task before = tracked->task, *task = &tracked->task;
    if (!process_task_again(process, TASK_CPU, task, &tracked->files))
        return false;
    tracked->ran = task->cpu_ns != before.cpu_ns || task->switches != before.switches || !before.state;
    if ((tracked->ran || before.state != 'S') &&
        !process_task_again(process, TASK_NAME | (task->ns_tid ? 0 : TASK_NS_TID), task, &tracked->files))
        return false;
    if (tracked->ran) {
        tracked->row.nid = task->ns_tid;
        tracked->row.state = NULL;
        replace_text(&tracked->row.top_frame, NULL);
        if (!tracked->has_java_name)
            replace_text(&tracked->row.name, must_strdup(task->name));
        if (tracker->interval_ns && is_collector(task->name))
            tracker->collector_cpu_ns += growth(before.cpu_ns, task->cpu_ns);
    }
    set_rates(&tracked->row, &before, task, tracker->interval_ns);
    tracked->row.allocation_rate = tracked->allocated_bytes < 0 || tracked->ran ? -1 : 0;
    return true;
}

static int busiest_first(const void *left, const void *right)
{
    const struct thread_row *a = &(*(struct tracked *const *)left)->row,
                            *b = &(*(struct tracked *const *)right)->row;
    if (a->cpu != b->cpu)
        return a->cpu > b->cpu ? -1 : 1;
    return a->cpu_ns != b->cpu_ns ? (a->cpu_ns > b->cpu_ns ? -1 : 1) : a->tid - b->tid;
}

bool tracker_measure(struct tracker *tracker, const struct process *process, struct error *err)
{
    AUTO_FREE struct task_list tasks = { 0 };
    int64_t now = clock_now();
    if (!process_tasks(process, 0, &tasks, err))
        return false;
    tracker->interval_ns = tracker->taken ? now - tracker->taken : 0;
    tracker->taken = now;

    SCOPED_MAP(ended);
    ended = tracker->by_tid;
    tracker->by_tid = (struct map){ 0 };
    tracker->threads.count = 0;
    VECTOR_FOREACH (task, &tasks) {
        struct tracked *tracked = map_get(&ended, task->tid);
        if (map_find(&tracker->by_tid, task->tid))
            continue;
        if (!tracked) {
            tracked = NEW(struct tracked);
            *tracked = (struct tracked){ .task.tid = task->tid,
                                         .row.tid = task->tid,
                                         .allocated_bytes = -1,
                                         .is_young = tracker->interval_ns > 0 };
            map_put(&ended, task->tid, tracked);
        }
        if (!measure_thread(tracker, process, tracked))
            continue;
        map_remove(&ended, task->tid);
        map_put(&tracker->by_tid, task->tid, tracked);
        VECTOR_PUSH(&tracker->threads, tracked);
    }
    tracker->lost_allocators = false;
    MAP_FOREACH (entry, &ended) {
        tracker->lost_allocators |= ((struct tracked *)entry->pointer)->thread != NULL;
        tracker->waiters_moved |= ((struct tracked *)entry->pointer)->is_waiting;
        tracked_destroy(entry->pointer);
    }
    if (tracker->threads.count)
        qsort(tracker->threads.items, tracker->threads.count, sizeof *tracker->threads.items, busiest_first);
    return true;
}

static char *frame_text(const struct model_frame *frame)
{
    const struct model_method *method = frame->method;
    return frame->line > 0 && !method->is_native
               ? must_format("%s.%s:%d", method->class_name, method->name, frame->line)
               : must_format("%s.%s", method->class_name, method->name);
}

static void learn_thread(struct tracked *tracked, const struct model_thread *thread)
{
    if (thread->name && strcmp(tracked->row.name, thread->name) != 0)
        replace_text(&tracked->row.name, must_strdup(thread->name));
    tracked->has_java_name = thread->name;
    tracked->row.state = thread->is_java && thread->state != MODEL_THREAD_UNKNOWN
                             ? model_thread_state_name(thread->state)
                             : NULL;
    if (thread->frame_count)
        replace_text(&tracked->row.top_frame, frame_text(thread->frames));
}

void tracker_learn(struct tracker *tracker, struct model_threads *threads)
{
    SCOPED_MAP(by_nid);
    VECTOR_FOREACH (tracked, &tracker->threads)
        map_put(&by_nid, (*tracked)->task.ns_tid, *tracked);
    for (struct model_thread *thread = threads->items; thread < threads->items + threads->count; thread++) {
        struct tracked *tracked = thread->nid ? map_get(&by_nid, thread->nid) : NULL;
        thread->tid = tracked ? tracked->task.tid : 0;
        if (tracked)
            learn_thread(tracked, thread);
    }
}

static void note_java_thread(struct tracker *tracker, struct tracked *tracked,
                             const struct model_thread *thread)
{
    bool is_waiting = thread->state == MODEL_THREAD_BLOCKED || thread->state == MODEL_THREAD_PARKED;
    tracker->waiters_moved |= is_waiting != tracked->is_waiting || (is_waiting && tracked->ran);
    tracked->is_waiting = is_waiting;
    int64_t allocated_before = tracked->is_young && !tracked->thread ? 0 : tracked->allocated_bytes;
    tracked->row.allocation_rate =
        growth_rate(allocated_before, thread->allocated_bytes, (double)tracker->interval_ns / NS_PER_SECOND);
    tracked->allocated_bytes = thread->allocated_bytes;
    if (!tracked->thread)
        tracked->thread = NEW(struct model_thread);
    *tracked->thread = *thread;
    tracked->thread->name = tracked->thread->activity = tracked->thread->note = "";
}

void tracker_read(struct tracker *tracker, struct reader *reader)
{
    SCOPED_ARENA(arena);
    struct model_threads threads;
    struct error ignored; /* the list changed under the reader; until the next sample, states are unknown */
    if (!reader_threads(reader, &arena, 0, &threads, &ignored))
        return;
    tracker_learn(tracker, &threads);
    for (const struct model_thread *thread = threads.items; thread < threads.items + threads.count; thread++)
        if (thread->tid && thread->is_java)
            note_java_thread(tracker, map_get(&tracker->by_tid, thread->tid), thread);
}

static struct stack_sample look_at(struct tracker *tracker, struct reader *reader, struct tracked *tracked,
                                   size_t depth)
{
    if (!tracker->frames)
        tracker->frames = must_alloc(PROBE_DEPTH, sizeof *tracker->frames);
    struct stack_sample sample = { tracker->frames, depth };
    struct error ignored;
    if (!tracked->thread || !reader_sample_stack(reader, tracked->thread, &sample, &ignored))
        return (struct stack_sample){ 0 };
    if (sample.count)
        replace_text(&tracked->row.top_frame, frame_text(sample.frames));
    return sample;
}

bool tracker_fill_frame(struct tracker *tracker, struct reader *reader, struct tracked *tracked)
{
    return !tracked->row.top_frame && look_at(tracker, reader, tracked, 1).count;
}

void tracker_probe(struct tracker *tracker, const struct process *process, struct reader *reader)
{
    size_t probed = 0;
    VECTOR_FOREACH (item, &tracker->threads) {
        struct tracked *tracked = *item;
        struct task task = tracked->task;
        bool may_spin = tracked->thread && task.state == 'R' &&
                        (tracked->row.cpu < 0 || tracked->row.cpu >= LEAST_SPIN_CPU);
        if (!may_spin || probed++ >= PROBED_THREADS || !process_task(process, TASK_CPU | TASK_NAME, &task) ||
            task.state != 'R') {
            tracked->spin = (struct spin_watch){ 0 };
            continue;
        }
        struct stack_sample sample = look_at(tracker, reader, tracked, PROBE_DEPTH);
        if (sample.complete)
            spin_watch_add(&tracked->spin, sample.frames, sample.count, clock_now(), task.cpu_ns);
    }
}

double tracker_allocation_rate(const struct tracker *tracker)
{
    double total = -1;
    VECTOR_FOREACH (tracked, &tracker->threads)
        if ((*tracked)->row.allocation_rate >= 0)
            total = MAX(total, 0) + (*tracked)->row.allocation_rate;
    return total;
}

struct roster *tracker_roster(const struct tracker *tracker)
{
    struct roster *roster = PART_NEW(struct roster);
    struct arena *arena = &roster->part.arena;
    roster->rows = ARENA_ARRAY(arena, struct thread_row, tracker->threads.count);
    VECTOR_FOREACH (tracked, &tracker->threads) {
        struct thread_row *row = &roster->rows[roster->count++];
        *row = (*tracked)->row;
        row->name = arena_strdup(arena, row->name);
        row->top_frame = row->top_frame ? arena_strdup(arena, row->top_frame) : NULL;
    }
    return roster;
}
