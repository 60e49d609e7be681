/* The top-level records: finds the dumps, and indexes the names and stacks of the chosen one. */
#include "agent/format/descriptor.h"
#include "agent/readers/hprof/internal.h"

#include <inttypes.h>

/* The highest tag that the HPROF agent wrote, below those of segments. */
enum { LAST_AGENT_TAG = 0x0E };

struct record {
    uint8_t tag;
    uint64_t offset, start, end;
    bool cut;
};

static bool is_heap(uint8_t tag)
{
    return tag == HPROF_HEAP_DUMP || tag == HPROF_SEGMENT;
}

/* Returns false at the end of the file. */
static bool next_record(const struct hprof_reader *reader, struct record *record)
{
    struct cursor in = hprof_range(reader, record->end, reader->size);
    *record = (struct record){ .offset = record->end, .tag = cursor_u8(&in) };
    cursor_be32(&in);
    uint64_t length = cursor_be32(&in);
    if (cursor_failed(&in))
        return false;
    record->start = cursor_offset(&in);
    /* Up to JDK 13 a segment's length is filled in afterwards, so a JVM that dies leaves it 0. */
    uint8_t next = length == 0 && cursor_remaining(&in) ? *in.at : 0;
    bool unfinished = is_heap(record->tag) && next >= HPROF_CLASS && next <= HPROF_PRIMITIVE_ARRAY;
    record->cut = unfinished || length > cursor_remaining(&in);
    record->end = record->cut ? reader->size : record->start + length;
    return true;
}

static bool index_record(struct hprof_reader *reader, const struct record *record)
{
    unsigned id_size = reader->snapshot.id_size;
    struct cursor in = hprof_range(reader, record->start, record->end);
    if (record->tag == HPROF_UTF8) {
        VECTOR_PUSH(&reader->strings, record->offset);
        hprof_read_id(&in, id_size);
    } else if (record->tag == HPROF_FRAME) {
        map_insert(&reader->frames, hprof_read_id(&in, id_size))->number = record->offset;
    } else if (record->tag == HPROF_TRACE) {
        map_insert(&reader->traces, cursor_be32(&in))->number = record->offset;
    } else if (record->tag == HPROF_LOAD_CLASS) {
        uint32_t serial = cursor_be32(&in);
        uint64_t id = hprof_read_id(&in, id_size);
        cursor_be32(&in);
        map_insert(&reader->class_by_serial, serial)->number = id;
        map_insert(&reader->name_by_class, id)->number = hprof_read_id(&in, id_size);
    }
    return !cursor_failed(&in);
}

/* A file that a crash left may end in a hole. */
static bool is_zero_to_the_end(const struct hprof_reader *reader, uint64_t offset)
{
    const uint8_t *at = reader->bytes + offset;
    return *at == 0 && memcmp(at, at + 1, reader->size - offset - 1) == 0;
}

static uint64_t string_id(const struct hprof_reader *reader, uint32_t number)
{
    return snapshot_load_id(&reader->snapshot,
                            reader->bytes + reader->strings.items[number - 1] + HPROF_RECORD_HEADER_SIZE);
}

/* The slot that has the id, or the empty one where it belongs. */
static uint32_t *string_slot(const struct hprof_reader *reader, uint64_t id)
{
    size_t mask = reader->string_slot_count - 1, at = hash_u64(id) & mask;
    while (reader->string_slots[at] && string_id(reader, reader->string_slots[at]) != id)
        at = (at + 1) & mask;
    return &reader->string_slots[at];
}

void hprof_index_strings(struct hprof_reader *reader)
{
    reader->string_slot_count = 4UL << (63 - __builtin_clzll(reader->strings.count | 1));
    reader->string_slots = must_alloc(reader->string_slot_count, sizeof *reader->string_slots);
    for (size_t number = 1; number <= MIN(reader->strings.count, UINT32_MAX); number++)
        *string_slot(reader, string_id(reader, number)) = number;
}

bool hprof_index_records(struct hprof_reader *reader, unsigned wanted_dump, struct error *err)
{
    bool in_segments = false, finished = false;
    for (struct record record = { .end = HPROF_HEADER_SIZE }; next_record(reader, &record);) {
        if (reader->dump_count && is_zero_to_the_end(reader, record.offset))
            break;
        if (!record.tag ||
            (record.tag > LAST_AGENT_TAG && record.tag != HPROF_SEGMENT && record.tag != HPROF_END))
            return error_set(err, "it is corrupt: byte %" PRIu64 " starts no record", record.offset);
        bool starts_dump = record.tag == HPROF_HEAP_DUMP || (record.tag == HPROF_SEGMENT && !in_segments);
        if (is_heap(record.tag) || record.tag == HPROF_END)
            in_segments = record.tag == HPROF_SEGMENT;
        reader->dump_count += starts_dump;
        if (wanted_dump && reader->dump_count > wanted_dump)
            continue;
        if (starts_dump)
            reader->segments.count = 0;
        if (is_heap(record.tag))
            VECTOR_PUSH(&reader->segments, (struct segment){ record.start, record.end, record.cut });
        else if (record.cut && !reader->dump_count)
            return error_set(err, "it holds no heap: the record at byte %" PRIu64 " runs past its end",
                             record.offset);
        else if (!record.cut && !index_record(reader, &record))
            return error_set(err, "it is corrupt: the record at byte %" PRIu64 " is too short",
                             record.offset);
        if (is_heap(record.tag) || record.tag == HPROF_END)
            finished = !in_segments && !record.cut;
        if (!record.cut)
            reader->records_end = record.end;
    }
    if (!reader->dump_count)
        return error_set(err, "it ends before any heap dump starts");
    if (wanted_dump > reader->dump_count)
        return error_set(err, "it has no dump %u, only %u", wanted_dump, reader->dump_count);
    reader->snapshot.partial |= !finished;
    return true;
}

const char *hprof_string(struct hprof_reader *reader, uint64_t id, const char *fallback)
{
    uint32_t number = *string_slot(reader, id);
    if (!number)
        return fallback;
    struct cursor in = hprof_record_body(reader, reader->strings.items[number - 1]);
    hprof_read_id(&in, reader->snapshot.id_size);
    return arena_strndup(&reader->arena, (const char *)in.at, MIN(cursor_remaining(&in), UINT16_MAX));
}

/* HotSpot spells an array's name as a descriptor, and the HPROF agent as in source. */
const char *hprof_class_name(struct hprof_reader *reader, uint64_t class_id)
{
    const struct map_entry *entry = map_find(&reader->name_by_class, class_id);
    const char *name = entry ? hprof_string(reader, entry->number, NULL) : NULL;
    if (!name || !*name)
        return arena_format(&reader->arena, "<unknown class %#" PRIx64 ">", class_id);
    bool is_descriptor = name[0] == '[' && descriptor_is_valid_field(utf8_of(name), false);
    AUTO_FREE char *source = is_descriptor ? descriptor_to_source(utf8_of(name)) : must_strdup(name);
    return model_class_name(&reader->arena, source, strlen(source));
}
