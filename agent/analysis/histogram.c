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

static void collect_rows(const struct tally *tally, struct arena *arena, struct model_histogram *out)
{
    *out = (struct model_histogram){ .rows = ARENA_ARRAY(arena, struct model_histogram_row, tally->count) };
    VECTOR_FOREACH (row, tally)
        if (row->instances > 0)
            out->rows[out->count++] = *row;
    histogram_sort(out);
}

bool histogram_take(struct reader *reader, struct arena *arena, struct model_histogram *out,
                    struct error *err)
{
    AUTO_FREE struct tally tally = { 0 };
    if (!reader_walk_objects(reader, false, count_object, &tally, err))
        return false;
    collect_rows(&tally, arena, out);
    return true;
}

/* A part is a space, or an age after the spaces. An object's age stops counting once it is old. */
struct split_tally {
    bool by_age;
    struct tally parts[HISTOGRAM_PARTS];
};

static bool count_in_part(void *context, const struct model_object *object)
{
    struct split_tally *split = context;
    bool has_age = split->by_age && object->space != MODEL_SPACE_OLD;
    return count_object(
        &split->parts[has_age ? MODEL_SPACE_KINDS + object->age % HISTOGRAM_AGES : object->space], object);
}

bool histogram_take_split(struct reader *reader, bool by_age, struct arena *arena,
                          struct histogram_part parts[HISTOGRAM_PARTS], struct error *err)
{
    struct split_tally split = { by_age };
    bool walked = reader_walk_objects(reader, false, count_in_part, &split, err);
    for (int i = 0; i < HISTOGRAM_PARTS; i++) {
        parts[i].title = i < MODEL_SPACE_KINDS ? model_space_name(i)
                                               : arena_format(arena, "age %d", i - MODEL_SPACE_KINDS);
        collect_rows(&split.parts[i], arena, &parts[i].histogram);
        VECTOR_DEINIT(&split.parts[i]);
    }
    return walked;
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
