/* The first pass over the heap: checks each item, counts objects by class, notes where the classes and roots
 * are, and cuts the segments into parts. */
#include "agent/base/parallel.h"
#include "agent/readers/hprof/internal.h"

#include <inttypes.h>

enum { PART_SIZE = 1 << 20, RECENT = 256, READ_AHEAD = 1024 };

struct surveyor {
    struct arena arena;
    struct map instances, arrays;
    struct tally primitives[HPROF_TYPE_COUNT];
    /* In front of `instances`, which would cost as much as all the rest. */
    struct recent {
        uint64_t class_id;
        struct tally *tally;
    } recent[RECENT];
    uint64_t id_bits;
};

struct survey {
    struct hprof_reader *reader;
    struct surveyor workers[PARALLEL_MAX_WORKERS];
};

static struct tally *tally_of(struct arena *arena, struct map *tallies, uint64_t class_id)
{
    struct map_entry *entry = map_insert(tallies, class_id);
    if (!entry->pointer)
        entry->pointer = arena_copy(arena, &(struct tally){ .shortest = UINT32_MAX }, sizeof(struct tally));
    return entry->pointer;
}

static inline void count_instance(struct surveyor *self, const struct hprof_item *item)
{
    struct recent *recent = &self->recent[hash_u64(item->class_id) % RECENT];
    if (UNLIKELY(recent->class_id != item->class_id || !recent->tally))
        *recent = (struct recent){ item->class_id, tally_of(&self->arena, &self->instances, item->class_id) };
    recent->tally->count++;
    recent->tally->shortest = MIN(recent->tally->shortest, item->length);
}

static inline uint64_t *residues_of(struct arena *arena, struct tally *tally)
{
    if (UNLIKELY(!tally->residues))
        tally->residues = ARENA_ARRAY(arena, uint64_t, LENGTH_RESIDUES);
    return tally->residues;
}

static inline void count_array(struct surveyor *self, struct tally *tally, uint32_t length)
{
    tally->count++;
    tally->elements += length;
    residues_of(&self->arena, tally)[length % LENGTH_RESIDUES]++;
}

ALWAYS_INLINE void survey_items(struct surveyor *self, struct segment *segment, struct cursor in,
                                unsigned id_size)
{
    uint64_t id_bits = 0, part_start = segment->start, offset;
    while ((offset = cursor_offset(&in)) < segment->end) {
        struct hprof_item item;
        __builtin_prefetch((const void *)((uintptr_t)in.at + READ_AHEAD));
        if (UNLIKELY(!hprof_read_item(&in, id_size, &item))) {
            segment->bad_item = segment->cut && cursor_failed(&in) ? 0 : offset;
            break;
        }
        if (item.tag == HPROF_INSTANCE) {
            count_instance(self, &item);
        } else if (item.tag == HPROF_PRIMITIVE_ARRAY) {
            count_array(self, &self->primitives[item.type], item.length);
        } else if (item.tag == HPROF_OBJECT_ARRAY) {
            count_array(self, tally_of(&self->arena, &self->arrays, item.class_id), item.length);
        } else {
            VECTOR_PUSH(&segment->others, offset);
            if (item.tag != HPROF_CLASS)
                continue;
        }
        id_bits |= item.id;
        if (UNLIKELY(offset - part_start >= PART_SIZE))
            VECTOR_PUSH(&segment->part_ends, part_start = offset);
    }
    VECTOR_PUSH(&segment->part_ends, offset);
    self->id_bits |= id_bits;
}

/* Item 0 is the strings, and the others are the segments. */
static void survey_segment(void *context, size_t index, unsigned worker)
{
    struct survey *survey = context;
    if (index == 0) {
        hprof_index_strings(survey->reader);
        return;
    }
    struct segment *segment = &survey->reader->segments.items[index - 1];
    struct cursor in = hprof_range(survey->reader, segment->start, segment->end);
    if (survey->reader->snapshot.id_size == 8)
        survey_items(&survey->workers[worker], segment, in, 8);
    else
        survey_items(&survey->workers[worker], segment, in, 4);
}

static void add_tally(struct hprof_reader *reader, struct tally *sum, const struct tally *tally)
{
    reader->snapshot.object_count += tally->count;
    sum->count += tally->count;
    sum->elements += tally->elements;
    sum->shortest = MIN(sum->shortest, tally->shortest);
    for (size_t i = 0; tally->residues && i < LENGTH_RESIDUES; i++)
        residues_of(&reader->arena, sum)[i] += tally->residues[i];
}

static void merge(struct hprof_reader *reader, struct surveyor *worker)
{
    MAP_FOREACH (entry, &worker->instances)
        add_tally(reader, tally_of(&reader->arena, &reader->instance_tallies, entry->key), entry->pointer);
    MAP_FOREACH (entry, &worker->arrays)
        add_tally(reader, tally_of(&reader->arena, &reader->array_tallies, entry->key), entry->pointer);
    for (size_t type = 0; type < HPROF_TYPE_COUNT; type++)
        add_tally(reader, &reader->primitive_tallies[type], &worker->primitives[type]);
    map_deinit(&worker->instances);
    map_deinit(&worker->arrays);
    arena_deinit(&worker->arena);
}

bool hprof_survey(struct hprof_reader *reader, struct error *err)
{
    AUTO_FREE struct survey *survey = NEW(struct survey);
    survey->reader = reader;
    parallel_for(reader->segments.count + 1, survey_segment, survey);
    uint64_t id_bits = LENGTH_RESIDUES;
    for (size_t i = 0; i < PARALLEL_MAX_WORKERS; i++) {
        id_bits |= survey->workers[i].id_bits;
        merge(reader, &survey->workers[i]);
    }
    reader->snapshot.id_shift = __builtin_ctzll(id_bits);
    VECTOR_FOREACH (segment, &reader->segments) {
        if (segment->bad_item)
            return error_set(err,
                             "it is corrupt: the item at byte %" PRIu64 " has an unknown tag or type, or an "
                             "impossible length",
                             segment->bad_item);
        uint64_t start = segment->start;
        VECTOR_FOREACH (end, &segment->part_ends) {
            VECTOR_PUSH(&reader->snapshot.parts, (struct snapshot_part){ start, *end });
            start = *end;
        }
    }
    return true;
}
