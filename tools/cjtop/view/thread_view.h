/* The thread table, with the stack pane under it. */
#pragma once

#include "tools/cjtop/view/page.h"
#include "tools/cjtop/view/table.h"

struct thread_view {
    struct table table;
    bool is_grouped;
    struct arena group_arena;
    pid_t stack_tid; /* 0 while the pane is closed */
    pid_t owner_tid; /* of the lock which that thread waits for, or 0 */
    struct page stack;
};

void thread_view_deinit(struct thread_view *view);
void thread_view_draw(struct thread_view *view, const struct picture *picture, const char *filter, int row,
                      int height);
bool thread_view_handle(struct thread_view *view, struct screen_event event);
/* Selects the thread and shows its stack. */
void thread_view_open(struct thread_view *view, pid_t tid);
/* Asks for the frames and the stack that are on show. */
void thread_view_wish(const struct thread_view *view, struct wishes *wishes);
