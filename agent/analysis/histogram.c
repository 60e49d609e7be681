#include "agent/analysis/histogram.h"

#include <stdlib.h>

static bool count_object(void *context, const struct model_object *object)
{
    struct model_histogram_row *row = (struct model_histogram_row *)context + object->class->index;
    row->instances++;
    row->bytes += object->size;
    return true;
}

bool histogram_take(struct reader *reader, struct arena *arena, struct model_histogram *out,
                    struct error *err)
{
    const struct model_classes *classes = reader_classes(reader, err);
    if (!classes)
        return false;
    struct model_histogram_row *rows = ARENA_ARRAY(arena, struct model_histogram_row, classes->count);
    if (!reader_walk_objects(reader, false, count_object, rows, err))
        return false;
    *out = (struct model_histogram){ .rows = rows };
    for (size_t i = 0; i < classes->count; i++) {
        const struct model_class *class = classes->items[i];
        if (rows[i].instances > 0)
            rows[out->count++] =
                (struct model_histogram_row){ class->name, class->module, rows[i].instances, rows[i].bytes };
    }
    histogram_sort(out);
    return true;
}

static int compare_rows(const void *left, const void *right)
{
    const struct model_histogram_row *a = left, *b = right;
    if (a->bytes != b->bytes)
        return a->bytes < b->bytes ? 1 : -1;
    /* HotSpot puts arrays first. */
    int arrays_first = (b->class_name[0] == '[') - (a->class_name[0] == '[');
    return arrays_first ? arrays_first : strcmp(a->class_name, b->class_name);
}

void histogram_sort(struct model_histogram *histogram)
{
    if (histogram->count > 1)
        qsort(histogram->rows, histogram->count, sizeof *histogram->rows, compare_rows);
}
