#include "agent/analysis/fold.h"

#include <stdlib.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_text(const char *a, const char *b)
{
    return a == b ? 0 : strcmp(a ? a : "", b ? b : "");
}

static int compare_frames(const struct model_frame *a, const struct model_frame *b)
{
    int order = COMPARE(a->line, b->line);
    if (order == 0)
        order = compare_text(a->method->name, b->method->name);
    return order ? order : compare_text(a->method->class_name, b->method->class_name);
}

static int compare_stacks(const struct model_thread *a, const struct model_thread *b)
{
    int order = a->state != b->state ? COMPARE(a->state, b->state) : COMPARE(a->frame_count, b->frame_count);
    for (size_t i = 0; order == 0 && i < a->frame_count; i++)
        order = compare_frames(&a->frames[i], &b->frames[i]);
    return order;
}

static int compare_threads(const void *left, const void *right)
{
    const struct model_thread *const *a = left, *const *b = right;
    int order = compare_stacks(*a, *b);
    return order ? order : COMPARE(*a, *b);
}

static int compare_groups(const void *left, const void *right)
{
    const struct stack_group *a = left, *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(a->threads[0], b->threads[0]);
}

struct stack_groups fold_stacks(struct arena *arena, const struct model_threads *threads)
{
    const struct model_thread **sorted = ARENA_ARRAY(arena, const struct model_thread *, threads->count);
    size_t count = 0;
    for (size_t i = 0; i < threads->count; i++)
        if (threads->items[i].is_java)
            sorted[count++] = &threads->items[i];
    qsort(sorted, count, sizeof *sorted, compare_threads);

    struct stack_groups groups = { .items = ARENA_ARRAY(arena, struct stack_group, count) };
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || compare_stacks(sorted[i - 1], sorted[i]) != 0)
            groups.items[groups.count++].threads = &sorted[i];
        groups.items[groups.count - 1].count++;
    }
    qsort(groups.items, groups.count, sizeof *groups.items, compare_groups);
    return groups;
}
