/* A table on the screen that can be sorted, filtered and searched. Its cursor stays on the first row until
 * the user chooses one, and from then on follows that row's id. */
#pragma once

#include "tools/cjtop/columns.h"
#include "tools/common/screen.h"

struct table {
    const struct columns *columns;
    size_t sort;
    bool inverted;
    int chosen_id; /* or 0 */
    struct scroller list;
    /* What table_arrange left, which lasts until it is next called. */
    struct arena arena;
    const void **rows;
    size_t count;
};

static inline struct table table_of(const struct columns *columns)
{
    return (struct table){ .columns = columns, .sort = columns->default_sort };
}

void table_deinit(struct table *table);

/* Shows the rows that contain `filter`. They must outlive their time in the table. */
void table_arrange(struct table *table, const void *rows, size_t count, const char *filter);
/* The titles go on `row`, and count towards `height`. */
void table_draw(struct table *table, int row, int height);
/* Moves the cursor and changes the order. False for any other event. */
bool table_handle(struct table *table, struct screen_event event);
/* Moves to the next row that contains `text`, starting `skip` rows below the cursor and wrapping round. */
bool table_search(struct table *table, const char *text, size_t skip);

int table_id_at(const struct table *table, size_t index);
/* The id under the cursor, or 0. */
int table_current_id(const struct table *table);
