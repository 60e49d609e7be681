/* Buffered writing of an HPROF file, plain or gzip. It never seeks, so a pipe will do. Failure is sticky and
 * is reported on closing. */
#pragma once

#include "agent/base/error.h"
#include "agent/format/hprof.h"

enum { HPROF_BUFFER_SIZE = 1 << 20 };

struct hprof_output {
    struct gzFile_s *file;
    uint8_t *buffer, *at, *end;
    uint8_t *segment; /* the header of the open segment, or NULL */
    unsigned id_size;
    int failure;      /* an errno value */
    uint64_t written; /* before compression */
};

/* Writes the file's header. `fd` stays the caller's. A `gzip_level` of 0 means no compression. */
bool hprof_output_open(struct hprof_output *out, int fd, int gzip_level, unsigned id_size, uint64_t time_ms,
                       struct error *err);
bool hprof_output_close(struct hprof_output *out, struct error *err);

/* Starts a record. The caller goes on to put exactly `length` bytes. */
void hprof_begin_record(struct hprof_output *out, enum hprof_tag tag, uint32_t length);

void hprof_begin_segment(struct hprof_output *out, uint32_t item_size);
void hprof_flush(struct hprof_output *out);

/* Makes room in a segment for an item of exactly `size` bytes, which the caller goes on to put. */
static inline void hprof_begin_item(struct hprof_output *out, uint32_t size)
{
    if (UNLIKELY(!out->segment || size > out->end - out->at))
        hprof_begin_segment(out, size);
}

/* Returns the place for the next `size` bytes, which are at most HPROF_BUFFER_SIZE. */
static inline uint8_t *hprof_reserve(struct hprof_output *out, size_t size)
{
    if (UNLIKELY(size > (size_t)(out->end - out->at)))
        hprof_flush(out);
    out->at += size;
    return out->at - size;
}

/* Stores the low `size` bytes of a number, and returns the place after them. */
ALWAYS_INLINE uint8_t *hprof_store(uint8_t *at, uint64_t value, unsigned size)
{
    value = htobe64(value << (64 - 8 * size));
    memcpy(at, &value, size);
    return at + size;
}

ALWAYS_INLINE void hprof_put(struct hprof_output *out, uint64_t value, unsigned size)
{
    hprof_store(hprof_reserve(out, size), value, size);
}

/* Puts zeros if `bytes` is NULL. */
void hprof_put_bytes(struct hprof_output *out, const void *bytes, size_t size);
