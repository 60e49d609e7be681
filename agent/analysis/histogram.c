#include "agent/analysis/histogram.h"

#include "agent/base/vector.h"

struct tally {
    VECTOR(struct model_histogram_row); /* by class index */
};

static NOINLINE void start_row(struct tally *tally, const struct model_class *class)
{
    while (tally->count <= class->index)
        VECTOR_PUSH(tally, (struct model_histogram_row){ 0 });
    tally->items[class->index] = (struct model_histogram_row){ class->name, class->module };
}

static bool count_object(void *context, const struct model_object *object)
{
    struct tally *tally = context;
    uint32_t index = object->class->index;
    if (UNLIKELY(index >= tally->count || tally->items[index].instances == 0))
        start_row(tally, object->class);
    tally->items[index].instances++;
    tally->items[index].bytes += object->size;
    return true;
}

bool histogram_take(struct reader *reader, struct arena *arena, struct model_histogram *out,
                    struct error *err)
{
    AUTO_FREE struct tally tally = { 0 };
    if (!reader_walk_objects(reader, false, count_object, &tally, err))
        return false;
    *out = (struct model_histogram){ .rows = ARENA_ARRAY(arena, struct model_histogram_row, tally.count) };
    VECTOR_FOREACH (row, &tally)
        if (row->instances > 0)
            out->rows[out->count++] = *row;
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
