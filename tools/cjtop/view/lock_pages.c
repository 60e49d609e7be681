/* The pages that come from a thread dump. */
#include "agent/base/clock.h"
#include "agent/base/units.h"
#include "agent/report/threads.h"
#include "tools/cjtop/view/pages.h"

#include <inttypes.h>

enum { MAX_TREE_DEPTH = 32 };

/* A dump that came through attach stays as it is until the user asks for another. */
static void add_age(struct page *page, const struct picture *picture)
{
    if (picture->sample->memory_refusal)
        page_add(page, STYLE_DIM, "Fetched through attach %s ago; r fetches again.",
                 DURATION_TEXT(clock_now() - picture->dump->part.taken));
}

static const char *lock_name(struct page *page, const struct model_lock *lock)
{
    return arena_format(&page->arena, "%s <%#" PRIx64 ">", lock->class_name ?: "lock", lock->object);
}

static void add_deadlock(struct page *page, const struct deadlock *deadlock, size_t number)
{
    page_add_heading(page, arena_format(&page->arena, "Deadlock %zu", number));
    for (const struct lock_wait *wait = deadlock->waits; wait < deadlock->waits + deadlock->count; wait++)
        page_add(page, STYLE_BAD, "\"%s\" waits for \"%s\" on %s", wait->thread->name, wait->owner->name,
                 lock_name(page, wait->lock))
            ->tid = wait->thread->tid;
}

/* For each thread, by its place in the dump, the chain of those that wait for it. Links count from 1. */
struct wait_tree {
    const struct dump *dump;
    size_t *first_waiter, *next_waiter;
    bool *is_shown;
};

static struct wait_tree wait_tree_of(struct arena *arena, const struct dump *dump)
{
    size_t count = dump->threads.count;
    struct wait_tree tree = { dump, ARENA_ARRAY(arena, size_t, count), ARENA_ARRAY(arena, size_t, count),
                              ARENA_ARRAY(arena, bool, count) };
    for (size_t i = count; i-- > 0;) {
        const struct model_thread *owner = dump->locks.waits[i].owner;
        if (!owner)
            continue;
        tree.next_waiter[i] = tree.first_waiter[owner - dump->threads.items];
        tree.first_waiter[owner - dump->threads.items] = i + 1;
    }
    return tree;
}

static void add_waiters(struct page *page, struct wait_tree *tree, size_t owner, int depth)
{
    tree->is_shown[owner] = true;
    for (size_t link = tree->first_waiter[owner]; link; link = tree->next_waiter[link - 1]) {
        const struct lock_wait *wait = &tree->dump->locks.waits[link - 1];
        if (tree->is_shown[link - 1]) /* the cycle of a deadlock has closed */
            continue;
        page_add(page, STYLE_PLAIN, "%*s\"%s\" waits for its %s", 2 * depth, "", wait->thread->name,
                 lock_name(page, wait->lock))
            ->tid = wait->thread->tid;
        if (depth < MAX_TREE_DEPTH)
            add_waiters(page, tree, link - 1, depth + 1);
    }
}

void locks_page(struct page *page, const struct picture *picture)
{
    const struct dump *dump = picture->dump;
    if (!page_expects(page, dump))
        return;
    add_age(page, picture);
    for (size_t i = 0; i < dump->locks.deadlock_count; i++)
        add_deadlock(page, &dump->locks.deadlocks[i], i + 1);

    page_add_heading(page, "Who blocks whom");
    struct wait_tree tree = wait_tree_of(&page->arena, dump);
    for (size_t i = 0; i < dump->locks.blocker_count; i++) {
        const struct blocker *blocker = &dump->locks.blockers[i];
        size_t index = blocker->thread - dump->threads.items;
        if (tree.is_shown[index])
            continue;
        page_add(page, STYLE_WARNING, "\"%s\" blocks %zu thread%s, and is %s", blocker->thread->name,
                 blocker->total, blocker->total == 1 ? "" : "s",
                 model_thread_state_words(blocker->thread->state))
            ->tid = blocker->thread->tid;
        add_waiters(page, &tree, index, 1);
    }
    if (!dump->locks.blocker_count)
        page_add(page, STYLE_GOOD, "No thread waits for a lock that another holds.");
}

static void add_stack(struct page *page, const struct model_thread *thread)
{
    AUTO_FREE char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        abort();
    report_stack(out, thread);
    fclose(out);
    for (char *rest = text, *line; (line = strsep(&rest, "\n")) && *line;) {
        line += strspn(line, "\t ");
        page_add(page, *line == '-' ? STYLE_WARNING : STYLE_PLAIN, "  %s", line);
    }
}

pid_t stack_page(struct page *page, const struct picture *picture, pid_t tid)
{
    const struct dump *dump = picture->dump;
    const struct thread_row *row = roster_find(picture->roster, tid);
    if (!row) {
        page_add(page, STYLE_DIM, "Thread %d has ended.", tid);
        return 0;
    }
    page_add_wrapped(page, STYLE_STRONG, 0,
                     arena_format(&page->arena, "\"%s\" tid=%d nid=%#x", row->name, row->tid, row->nid));
    if (!page_expects(page, dump))
        return 0;
    add_age(page, picture);
    const struct lock_wait *wait = NULL;
    for (size_t i = 0; i < dump->threads.count; i++)
        if (dump->threads.items[i].tid == tid && dump->threads.items[i].is_java)
            wait = &dump->locks.waits[i];
    if (!wait) {
        page_add(page, STYLE_DIM, "The last dump has no Java stack for this thread.");
        return 0;
    }
    page_add(page, STYLE_LABEL, "%s", model_thread_state_words(wait->thread->state));
    if (wait->owner)
        page_add_wrapped(
            page, STYLE_BAD, 0,
            arena_format(&page->arena, "Its lock is held by \"%s\"; o goes there.", wait->owner->name));
    add_stack(page, wait->thread);
    return wait->owner ? wait->owner->tid : 0;
}
