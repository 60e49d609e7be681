#include "tools/common/subject.h"

#include "agent/analysis/histogram.h"
#include "agent/analysis/mixed_stacks.h"
#include "agent/base/map.h"
#include "agent/readers/open.h"
#include "tools/common/tool.h"

#include <sys/stat.h>

/* Stacks and totals are of use even in mid-collection, so they wait for its end only briefly. */
#define BRIEF_PATIENCE MIN(tool_timeout, NS_PER_SECOND)
#define POLL_INTERVAL (NS_PER_MS / 2)
enum { ATTEMPTS = 4 };

struct route_options tool_route;

static bool add_missing_file(const struct subject *subject, struct error *err)
{
    const char *missing = subject->memory ? memory_missing_file(subject->memory) : NULL;
    if (missing)
        error_set(err, "%s", missing);
    else if (subject->memory && memory_is_partial(subject->memory))
        error_wrap(err, "the core is cut short");
    return false;
}

bool subject_open_reader(struct subject *subject, struct error *err)
{
    if (subject->reader)
        return true;
    if (!subject->memory)
        subject->memory = tool_route.core ? memory_open_core(tool_route.core, tool_route.sysroot, err)
                                          : memory_open_process(subject->jvm.process.pid, err);
    if (!subject->memory)
        return false;
    subject->reader = reader_open(subject->memory, err);
    if (subject->reader)
        return true;
    add_missing_file(subject, err);
    return tool_route.core ? error_wrap(err, "%s", tool_route.core)
                           : error_wrap(err, "process %d", subject->jvm.process.pid);
}

bool subject_select(struct subject *subject, const char *word, enum target_need need, struct error *err)
{
    *subject = (struct subject){ JVM_CLOSED, route_is_memory() };
    if (tool_route.sysroot && !tool_route.core)
        tool_usage_error("--sysroot needs --core");
    if (tool_route.core && word)
        tool_usage_error("--core takes the place of a TARGET");
    if (!tool_route.core && !select_jvm(&subject->jvm, word, need, err))
        return false;
    if (subject->by_memory && !subject_open_reader(subject, err))
        return false;
    if (tool_route.core && memory_is_partial(subject->memory))
        tool_note("%s is cut short, so this report is partial", tool_route.core);
    return true;
}

void subject_close(struct subject *subject)
{
    reader_close(subject->reader);
    memory_close(subject->memory);
    jvm_close(&subject->jvm);
}

bool subject_fall_back(struct subject *subject, struct error *err)
{
    if (!attach_went_unanswered(err))
        return false;
    struct error unanswered = *err, cause;
    if (!subject_open_reader(subject, &cause))
        return error_set(err, "%s; and %s", unanswered.message, cause.message);
    tool_note("reading its memory instead: %s", unanswered.message);
    subject->by_memory = true;
    return true;
}

bool subject_choose_heap_route(struct subject *subject, struct error *err)
{
    if (!subject->by_memory && subject->jvm.process.state == 'T') {
        tool_note("reading its memory instead: JVM %d is stopped", subject->jvm.process.pid);
        subject->by_memory = true;
    }
    return !subject->by_memory || subject_open_reader(subject, err);
}

bool subject_suggest_forcing(struct error *err)
{
    struct error cause = *err;
    return attach_went_unanswered(err) &&
           error_set(err, "%s; -F reads the heap from outside, and pauses the JVM meanwhile", cause.message);
}

static bool can_move_on(struct subject *subject)
{
    struct error ignored;
    return !tool_route.core && process_refresh(&subject->jvm.process, &ignored) &&
           !process_is_stopped(&subject->jvm.process);
}

/* Looks without pausing, which would only hold the collection up. */
static bool await_end_of_collection(struct subject *subject, int64_t deadline)
{
    for (;;) {
        memory_forget(subject->memory);
        if (!reader_is_collecting(subject->reader))
            return clock_now() < deadline;
        if (clock_now() > deadline || !can_move_on(subject))
            return false;
        clock_sleep_until(clock_now() + POLL_INTERVAL);
    }
}

bool subject_pause(struct subject *subject, int64_t patience, struct error *err)
{
    int64_t deadline = clock_now() + patience;
    subject->reader->gap = NULL;
    for (;;) {
        bool may_retry = await_end_of_collection(subject, deadline);
        if (!memory_pause(subject->memory, (int)MIN(tool_timeout / NS_PER_MS, INT32_MAX), err))
            return false;
        if (!may_retry || !reader_is_collecting(subject->reader))
            return true;
        memory_resume(subject->memory);
    }
}

bool subject_resume(struct subject *subject, bool succeeded, struct error *err)
{
    if (!memory_resume(subject->memory) && succeeded)
        return error_set(err,
                         "another tool had JVM %d paused, and let it run while it was being read; try again",
                         subject->jvm.process.pid);
    if (!succeeded)
        return add_missing_file(subject, err);
    /* A process that died while it was read has given zeros. */
    if (!tool_route.core && !process_refresh(&subject->jvm.process, err))
        return false;
    if (subject->reader->gap)
        tool_note("%s", subject->reader->gap);
    subject->reader->gap = NULL;
    if (memory_missing_file(subject->memory) && !subject->told_of_missing_file)
        tool_note("parts may be missing: %s", memory_missing_file(subject->memory));
    subject->told_of_missing_file = memory_missing_file(subject->memory);
    return true;
}

/* Lets the JVM run for a moment, unless it is stopped, dead or out of attempts. */
static bool try_again(struct subject *subject, int attempt, bool was_running)
{
    if (attempt == ATTEMPTS || !was_running)
        return false;
    memory_resume(subject->memory);
    clock_sleep_until(clock_now() + attempt * attempt * NS_PER_MS);
    return true;
}

bool subject_pause_and_count(struct subject *subject, struct arena *arena, struct model_histogram *histogram,
                             struct error *err)
{
    bool running = can_move_on(subject);
    for (int attempt = 1;; attempt++) {
        if (!subject_pause(subject, tool_timeout, err))
            return false;
        if (reader_is_collecting(subject->reader))
            return error_set(err, "the JVM %s, so its objects are half moved%s",
                             running ? "has been collecting for the whole wait"
                                     : "was stopped in the middle of a collection",
                             running ? "; try a longer --timeout"
                                     : "; its stacks and flags can still be read");
        if (!histogram_take(subject->reader, arena, histogram, err))
            return false;
        if (!subject->reader->gap || !try_again(subject, attempt, running))
            return true;
    }
}

static size_t count_broken_stacks(const struct model_threads *threads)
{
    size_t count = 0;
    for (size_t i = 0; i < threads->count; i++)
        count += threads->items[i].stack_gap != NULL;
    return count;
}

/* The VM's own threads, and any that native code has started. */
static void add_other_threads(struct memory *memory, struct arena *arena, struct model_threads *threads)
{
    size_t count;
    const struct os_thread *all = memory_threads(memory, &count);
    struct model_thread *items = ARENA_ARRAY(arena, struct model_thread, threads->count + count);
    SCOPED_MAP(known);
    for (size_t i = 0; i < threads->count; i++) {
        items[i] = threads->items[i];
        map_insert(&known, items[i].nid);
    }
    threads->items = items;
    for (size_t i = 0; i < count; i++) {
        if (map_find(&known, all[i].nid))
            continue;
        items[threads->count] = MODEL_THREAD_INIT;
        items[threads->count++].nid = all[i].nid;
    }
}

static void add_kernel_facts(struct subject *subject, struct arena *arena, struct model_threads *threads)
{
    threads->time = time(NULL);
    query_kernel_threads(&subject->jvm.process, threads);
    for (struct model_thread *thread = threads->items; thread < threads->items + threads->count; thread++) {
        struct task task = { .tid = thread->tid };
        if (!*thread->name && task.tid && process_task(&subject->jvm.process, TASK_NAME, &task))
            thread->name = arena_strdup(arena, task.name);
    }
}

static bool read_paused_threads(struct subject *subject, unsigned detail, struct arena *arena,
                                struct model_threads *threads, struct error *err)
{
    bool running = can_move_on(subject);
    for (int attempt = 1;; attempt++) {
        if (!subject_pause(subject, BRIEF_PATIENCE, err) ||
            !reader_threads(subject->reader, arena, detail, threads, err))
            return false;
        if (count_broken_stacks(threads) == 0 || !try_again(subject, attempt, running))
            return true;
    }
}

static void close_unwinder(struct unwinder **unwinder)
{
    unwinder_close(*unwinder);
}

static bool read_threads(struct subject *subject, struct thread_query query, struct arena *arena,
                         struct model_threads *threads, struct error *err)
{
    /* The walk for -l would pause a running JVM for long, which takes -F. */
    bool may_walk = route_is_memory() || !can_move_on(subject);
    unsigned detail = READ_STACKS | (query.synchronizers && may_walk ? READ_SYNCHRONIZERS : 0);
    CLEANUP(close_unwinder) struct unwinder *unwinder = NULL;
    if (query.native && !(unwinder = unwinder_open(subject->memory, err)))
        return false;
    bool read = read_paused_threads(subject, detail, arena, threads, err);
    if (read && (unwinder || !tool_route.core))
        add_other_threads(subject->memory, arena, threads);
    if (read && unwinder)
        mixed_stacks_unwind(unwinder, subject->memory, arena, threads);
    if (!subject_resume(subject, read, err))
        return false;
    if (unwinder)
        mixed_stacks_name(unwinder, arena, threads);
    struct stat core;
    if (!tool_route.core)
        add_kernel_facts(subject, arena, threads);
    else if (stat(tool_route.core, &core) == 0)
        threads->time = core.st_mtime;
    size_t broken = count_broken_stacks(threads);
    if (broken > 0)
        tool_note("%zu of the stacks could not be finished; each says why", broken);
    if (query.synchronizers && !may_walk)
        tool_note("only the java.util.concurrent locks that threads wait for are listed; -F finds all");
    return true;
}

bool subject_threads(struct subject *subject, struct thread_query query, struct arena *arena,
                     struct model_threads *threads, const char **text, struct error *err)
{
    if (!subject->by_memory && query_threads(&subject->jvm, query, arena, threads, text, err))
        return true;
    return (subject->by_memory || subject_fall_back(subject, err)) &&
           read_threads(subject, query, arena, threads, err);
}

bool subject_flags(struct subject *subject, struct arena *arena, struct model_flags *flags, struct error *err)
{
    if (!subject->by_memory && query_flags(&subject->jvm, arena, flags, err))
        return true;
    return (subject->by_memory || subject_fall_back(subject, err)) &&
           subject_resume(subject, reader_flags(subject->reader, arena, flags, err), err);
}

/* A few words give the totals, so the JVM need not pause: it is enough that no collection began meanwhile. */
static bool read_heap(struct subject *subject, struct arena *arena, struct model_heap *heap, bool *settled,
                      struct error *err)
{
    int64_t deadline = clock_now() + BRIEF_PATIENCE;
    for (;;) {
        bool may_retry = await_end_of_collection(subject, deadline);
        bool read = reader_heap(subject->reader, arena, heap, err);
        memory_forget(subject->memory);
        *settled = !reader_is_collecting(subject->reader);
        if (*settled || !may_retry)
            return read;
    }
}

/* The JVM answers in kilobytes, and leaves out some of G1's spaces. Its memory has the exact figures. */
static void refine_heap(struct subject *subject, struct arena *arena, struct model_heap *heap)
{
    struct error ignored;
    struct model_heap exact;
    bool settled;
    if (!subject_open_reader(subject, &ignored) || !read_heap(subject, arena, &exact, &settled, &ignored) ||
        !settled)
        return;
    for (int kind = 0; kind < MODEL_SPACE_KINDS; kind++) {
        struct model_space *space = &exact.spaces[kind];
        if (!space->present && kind >= MODEL_SPACE_METASPACE)
            *space = heap->spaces[kind];
        else if (space->max_capacity == MODEL_UNKNOWN && heap->spaces[kind].present)
            space->max_capacity = heap->spaces[kind].max_capacity;
    }
    *heap = exact;
}

bool subject_heap(struct subject *subject, struct arena *arena, struct model_heap *heap, struct error *err)
{
    if (!subject->by_memory && query_heap(&subject->jvm, arena, heap, err)) {
        refine_heap(subject, arena, heap);
        return true;
    }
    if (!subject->by_memory && !subject_fall_back(subject, err))
        return false;
    bool settled;
    if (!subject_resume(subject, read_heap(subject, arena, heap, &settled, err), err))
        return false;
    if (!settled)
        tool_note("the JVM is in the middle of a collection, so some objects count twice or not at all");
    return true;
}
