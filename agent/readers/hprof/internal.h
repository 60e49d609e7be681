/* The steps of opening a dump, in the order in which they run. A locator is an offset in the file. */
#pragma once

#include "agent/base/map.h"
#include "agent/format/hprof.h"
#include "agent/readers/hprof/hprof_reader.h"

typedef VECTOR(uint64_t) offset_list;

/* The body of one heap record. */
struct segment {
    uint64_t start, end;
    bool cut;           /* the file ends before it does */
    offset_list others; /* its class and root items */
    VECTOR(uint64_t) part_ends;
    uint64_t bad_item; /* the offset of a malformed item, or 0 */
};

enum { LENGTH_RESIDUES = 256 }; /* the largest alignment that a JVM allows */

/* The objects of one class. An array's size needs the layout, which is not known while counting, so what
 * rounding will depend on is kept. */
struct tally {
    uint64_t count, elements;
    uint32_t shortest;  /* of the instances' data */
    uint64_t *residues; /* arrays by length modulo LENGTH_RESIDUES; NULL for instances */
};

struct hprof_reader {
    struct snapshot snapshot;
    const uint8_t *bytes;
    uint64_t size;
    struct arena arena;
    unsigned dump_count;
    uint64_t records_end; /* where the records that describe the chosen dump end */
    VECTOR(struct segment) segments;
    offset_list strings; /* the records */
    /* A hash table of their numbers from 1, by id. A map would take longer to fill than a shallow histogram
     * does. */
    uint32_t *string_slots;
    size_t string_slot_count;
    struct map frames, traces; /* by id or serial -> the offset of the record */
    struct map name_by_class, class_by_serial;
    struct map instance_tallies, array_tallies; /* by class id */
    struct tally primitive_tallies[HPROF_TYPE_COUNT];
    struct map classes;     /* by id */
    struct map class_items; /* by id -> the offset of the first item for the class */
    struct map odd_arrays;  /* by class id, for arrays whose id names no array class */
    struct snapshot_class *primitive_arrays[HPROF_TYPE_COUNT], *mirror_class;
};

static inline struct cursor hprof_range(const struct hprof_reader *reader, uint64_t start, uint64_t end)
{
    return (struct cursor){ reader->bytes, reader->bytes + start, reader->bytes + end };
}

/* The body of the record at an offset, which must be whole. */
static inline struct cursor hprof_record_body(const struct hprof_reader *reader, uint64_t offset)
{
    struct cursor in = hprof_range(reader, offset + 5, reader->size);
    return cursor_slice(&in, cursor_be32(&in));
}

bool hprof_map_file(struct hprof_reader *reader, int fd, const struct hprof_options *options,
                    const struct scratch *scratch, struct error *err);
bool hprof_index_records(struct hprof_reader *reader, unsigned wanted_dump, struct error *err);
void hprof_index_strings(struct hprof_reader *reader); /* which the survey runs beside its own work */
bool hprof_survey(struct hprof_reader *reader, struct error *err);
bool hprof_read_classes(struct hprof_reader *reader, struct error *err);
void hprof_read_roots(struct hprof_reader *reader);
void hprof_measure(struct hprof_reader *reader, struct object_layout given);

/* The text of a string record, copied into the arena, or `fallback`. */
const char *hprof_string(struct hprof_reader *reader, uint64_t id, const char *fallback);
/* The class's name as in source. */
const char *hprof_class_name(struct hprof_reader *reader, uint64_t class_id);

static inline struct snapshot_class *hprof_array_class(const struct hprof_reader *reader, uint64_t id)
{
    struct snapshot_class *odd = reader->odd_arrays.count ? map_get(&reader->odd_arrays, id) : NULL;
    return odd ? odd : map_get(&reader->classes, id);
}
