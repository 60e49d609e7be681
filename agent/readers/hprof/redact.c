#include "agent/format/hprof_output.h"
#include "agent/readers/hprof/internal.h"

struct redaction {
    const struct hprof_reader *reader;
    const struct map *kept;
    struct hprof_output out;
    struct map names;      /* the ids of the strings that stay */
    const uint8_t *copied; /* the end of what has been written of the current item */
};

static void note_member_name(void *context, const struct hprof_member *member)
{
    if (member->kind != HPROF_CONSTANT)
        map_insert(context, member->name);
}

static void note_names(struct redaction *self)
{
    const struct hprof_reader *reader = self->reader;
    unsigned id_size = reader->snapshot.id_size;
    MAP_FOREACH (entry, &reader->name_by_class)
        map_insert(&self->names, entry->number);
    MAP_FOREACH (entry, &reader->frames) {
        struct cursor in = hprof_record_body(reader, entry->number);
        hprof_read_id(&in, id_size);
        for (int i = 0; i < 3; i++)
            map_insert(&self->names, hprof_read_id(&in, id_size));
    }
    MAP_FOREACH (entry, &reader->class_items) {
        struct cursor in = hprof_range(reader, entry->number + 1 + id_size, reader->size);
        hprof_read_members(&in, id_size, note_member_name, &self->names);
    }
}

static void copy_descriptions(struct redaction *self)
{
    const struct hprof_reader *reader = self->reader;
    struct cursor in = hprof_range(reader, HPROF_HEADER_SIZE, MAX(reader->records_end, HPROF_HEADER_SIZE));
    while (cursor_remaining(&in)) {
        uint8_t tag = cursor_u8(&in);
        cursor_be32(&in);
        struct cursor body = cursor_slice(&in, cursor_be32(&in));
        size_t length = cursor_remaining(&body);
        if (tag == HPROF_LOAD_CLASS || tag == HPROF_FRAME || tag == HPROF_TRACE ||
            (tag == HPROF_UTF8 && map_find(&self->names, hprof_read_id(&body, reader->snapshot.id_size)))) {
            hprof_begin_record(&self->out, tag, length);
            hprof_put_bytes(&self->out, body.start, length);
        }
    }
}

/* Copies up to `start`, then writes zeros in place of `size` bytes. */
static void blank(struct redaction *self, const uint8_t *start, size_t size)
{
    hprof_put_bytes(&self->out, self->copied, start - self->copied);
    hprof_put_bytes(&self->out, NULL, size);
    self->copied = start + size;
}

static void blank_member(void *context, const struct hprof_member *member)
{
    if (member->value && member->type != HPROF_TYPE_OBJECT)
        blank(context, member->value, member->size);
}

/* Whatever is not known to be a reference goes, so an instance of an undescribed class keeps nothing. */
static void blank_instance(struct redaction *self, const struct hprof_item *item)
{
    const struct snapshot_class *class = map_get(&self->reader->classes, item->class_id);
    const uint8_t *data = item->data;
    for (const struct snapshot_shape *shape = &class->shape; shape; data += shape->size, shape = shape->super)
        for (uint32_t i = 0; i < shape->field_count; i++)
            if (shape->fields[i].type != MODEL_TYPE_OBJECT)
                blank(self, data + shape->fields[i].offset, shape->fields[i].size);
    blank(self, data, item->data + item->length - data);
}

static void copy_part(struct redaction *self, struct snapshot_part part)
{
    unsigned id_size = self->reader->snapshot.id_size;
    struct cursor in = hprof_range(self->reader, part.start, part.end);
    struct hprof_item item;
    for (self->copied = in.at; !self->out.failure && hprof_read_item(&in, id_size, &item);
         blank(self, in.at, 0)) {
        hprof_begin_item(&self->out, in.at - self->copied);
        struct cursor rest = cursor_over(item.data, in.at - item.data);
        if (item.tag == HPROF_CLASS)
            hprof_read_members(&rest, id_size, blank_member, self);
        else if (item.tag == HPROF_INSTANCE && !map_find(self->kept, item.id))
            blank_instance(self, &item);
        else if (item.tag == HPROF_PRIMITIVE_ARRAY && !map_find(self->kept, item.id))
            blank(self, item.data, cursor_remaining(&rest));
    }
}

bool hprof_redact(const struct hprof_reader *reader, const struct map *kept, int fd, int gzip_level,
                  struct error *err)
{
    const struct snapshot *snapshot = &reader->snapshot;
    struct redaction self = { reader, kept };
    if (!hprof_output_open(&self.out, fd, gzip_level, snapshot->id_size, snapshot->time_ms, err))
        return false;
    note_names(&self);
    copy_descriptions(&self);
    map_deinit(&self.names);
    VECTOR_FOREACH (part, &snapshot->parts)
        copy_part(&self, *part);
    /* The copy of a cut dump must not pass for a whole one. */
    if (!snapshot->partial)
        hprof_begin_record(&self.out, HPROF_END, 0);
    return hprof_output_close(&self.out, err);
}
