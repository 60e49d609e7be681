#include "agent/format/perfdata.h"

#include "agent/base/cursor.h"

#include <stdio.h>

_Static_assert(sizeof(struct perfdata_header) == 32 && sizeof(struct perfdata_entry) == 20, "fixed layout");

static bool read_struct(struct cursor *in, void *out, size_t size)
{
    const uint8_t *bytes = cursor_bytes(in, size);
    if (bytes)
        memcpy(out, bytes, size);
    return bytes;
}

/* `bytes` holds the whole entry. */
static bool parse_entry(struct counter *counter, const struct perfdata_entry *entry, char *bytes)
{
    int64_t data_size = entry->vector_length ? entry->vector_length : (int64_t)sizeof counter->number;
    if (entry->name_offset < (int32_t)sizeof *entry || entry->data_offset <= entry->name_offset ||
        data_size < 0 || entry->data_offset + data_size > entry->length ||
        !memchr(bytes + entry->name_offset, '\0', entry->data_offset - entry->name_offset) ||
        entry->type != (entry->vector_length ? PERFDATA_BYTES : PERFDATA_LONG))
        return false;

    *counter = (struct counter){ .name = bytes + entry->name_offset,
                                 .units = entry->units,
                                 .variability = entry->variability,
                                 .supported = entry->flags & PERFDATA_SUPPORTED };
    char *value = bytes + entry->data_offset;
    if (entry->vector_length) {
        value[entry->vector_length - 1] = '\0';
        counter->text = value;
    } else {
        memcpy(&counter->number, value, sizeof counter->number);
    }
    return true;
}

bool perfdata_parse(struct perfdata *data, char *bytes, size_t length, struct error *err)
{
    data->counters.count = 0;
    struct cursor in = cursor_over(bytes, length);
    struct perfdata_header header;
    if (!read_struct(&in, &header, sizeof header) || memcmp(header.magic, PERFDATA_MAGIC, 4) != 0)
        return error_set(err, "the counters have no valid header");
    if (header.major != PERFDATA_MAJOR || header.byte_order != PERFDATA_LITTLE_ENDIAN)
        return error_set(err, "the counters are not in little-endian format %d", PERFDATA_MAJOR);
    data->header = header;

    size_t offset = (uint32_t)header.first_entry;
    for (int32_t i = 0; i < header.entry_count; i++) {
        struct perfdata_entry entry;
        cursor_seek(&in, offset);
        if (!read_struct(&in, &entry, sizeof entry))
            return error_set(err, "the counters end early at byte %zu", offset);
        /* HotSpot counts an entry before it fills it in, and its last step is to set the data offset. */
        if (i == header.entry_count - 1 && entry.data_offset == 0)
            break;
        struct counter counter;
        if ((uint32_t)entry.length > length - offset || !parse_entry(&counter, &entry, bytes + offset))
            return error_set(err, "the counter at byte %zu is corrupt", offset);
        VECTOR_PUSH(&data->counters, counter);
        offset += entry.length;
    }
    return true;
}

void perfdata_deinit(struct perfdata *data)
{
    VECTOR_DEINIT(&data->counters);
}

const struct counter *perfdata_find(const struct perfdata *data, const char *name)
{
    VECTOR_FOREACH (counter, &data->counters)
        if (strcmp(counter->name, name) == 0)
            return counter;
    return NULL;
}

PRINTF_LIKE(2, 0)
static const struct counter *find_formatted(const struct perfdata *data, const char *format,
                                            va_list arguments)
{
    AUTO_FREE char *name = must_vformat(format, arguments);
    return perfdata_find(data, name);
}

const char *perfdata_text(const struct perfdata *data, const char *name_format, ...)
{
    va_list arguments;
    va_start(arguments, name_format);
    const struct counter *counter = find_formatted(data, name_format, arguments);
    va_end(arguments);
    return counter ? counter->text : NULL;
}

int64_t perfdata_number(const struct perfdata *data, int64_t absent, const char *name_format, ...)
{
    va_list arguments;
    va_start(arguments, name_format);
    const struct counter *counter = find_formatted(data, name_format, arguments);
    va_end(arguments);
    return counter && !counter->text ? counter->number : absent;
}
