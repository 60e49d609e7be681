/* What each view but the thread table says. Each function fills an empty page from a picture with a sample.
 */
#pragma once

#include "tools/cjtop/view/page.h"

/* Returns the line on which the class histogram starts. */
size_t memory_page(struct page *page, const struct picture *picture);
void locks_page(struct page *page, const struct picture *picture);
/* `tid` is the thread asked for, or 0. */
void profile_page(struct page *page, const struct picture *picture, pid_t tid);
void flags_page(struct page *page, const struct picture *picture);
void findings_page(struct page *page, const struct picture *picture);
void help_page(struct page *page);

/* One thread's stack and locks. Returns the thread that holds the lock which it waits for, or 0. */
pid_t stack_page(struct page *page, const struct picture *picture, pid_t tid);
