/* Lines of text that scroll both ways. A view writes its page anew for each frame; the position stays. */
#pragma once

#include "tools/cjtop/picture.h"
#include "tools/common/screen.h"

struct line {
    const char *text;
    enum style style;
    pid_t tid;   /* the thread that Enter opens, or 0 */
    bool is_map; /* each letter is a piece of the heap, coloured by its kind */
};

struct page {
    struct arena arena;
    VECTOR(struct line) lines;
    struct scroller list;
    size_t shift; /* characters scrolled out to the left */
};

void page_clear(struct page *page);
void page_deinit(struct page *page);

/* The line lasts until the next is added. */
struct line *page_add(struct page *page, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);
/* Adds a title, set off from what is above it. */
void page_add_heading(struct page *page, const char *title);
/* Breaks the text between words to fit the screen. Each line carries `tid`. */
void page_add_wrapped(struct page *page, enum style style, pid_t tid, const char *text);
/* True if the part is there to be shown. Otherwise adds why not. */
bool page_expects(struct page *page, const void *part);

/* Keeps the headings, and the lines that contain `text`. */
void page_filter(struct page *page, const char *text);
/* Without a cursor, the keys scroll the text itself. */
void page_draw(struct page *page, int row, int height, bool with_cursor);
bool page_handle(struct page *page, struct screen_event event);
/* As table_search. */
bool page_search(struct page *page, const char *text, size_t skip);
/* Scrolls so that this line is the first, as far as that goes. */
void page_show_from(struct page *page, size_t line);
pid_t page_current_tid(const struct page *page);
