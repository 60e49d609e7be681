#include "agent/format/hprof_output.h"

#include "agent/base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

bool hprof_output_open(struct hprof_output *out, int fd, int gzip_level, unsigned id_size, uint64_t time_ms,
                       struct error *err)
{
    int own = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    const char mode[] = { 'w', gzip_level ? '0' + gzip_level : 'T', 0 };
    *out = (struct hprof_output){ .file = own < 0 ? NULL : gzdopen(own, mode), .id_size = id_size };
    if (!out->file) {
        error_from_errno(err, "cannot start the heap dump");
        close(own);
        return false;
    }
    gzbuffer(out->file, 64 * KIB);
    out->at = out->buffer = must_alloc(HPROF_BUFFER_SIZE, 1);
    out->end = out->buffer + HPROF_BUFFER_SIZE;
    hprof_put_bytes(out, HPROF_VERSION_2, sizeof HPROF_VERSION_2);
    hprof_put(out, id_size, 4);
    hprof_put(out, time_ms, 8);
    return true;
}

static void end_segment(struct hprof_output *out)
{
    if (out->segment)
        hprof_store(out->segment + 5, out->at - out->segment - HPROF_RECORD_HEADER_SIZE, 4);
    out->segment = NULL;
}

void hprof_flush(struct hprof_output *out)
{
    end_segment(out);
    unsigned size = out->at - out->buffer;
    if (!out->failure && size && gzwrite(out->file, out->buffer, size) == 0)
        out->failure = errno ? errno : EIO;
    out->written += size;
    out->at = out->buffer;
}

bool hprof_output_close(struct hprof_output *out, struct error *err)
{
    hprof_flush(out);
    if (gzclose(out->file) != Z_OK && !out->failure)
        out->failure = errno ? errno : EIO;
    free(out->buffer);
    errno = out->failure;
    return !out->failure || error_from_errno(err, "cannot write the heap dump");
}

void hprof_begin_record(struct hprof_output *out, enum hprof_tag tag, uint32_t length)
{
    end_segment(out);
    hprof_put(out, tag, 1);
    hprof_put(out, 0, 4);
    hprof_put(out, length, 4);
}

/* A segment's length is filled in while its header is still in the buffer. An item too large for that gets a
 * segment to itself, whose length is known at once. */
void hprof_begin_segment(struct hprof_output *out, uint32_t item_size)
{
    hprof_flush(out);
    hprof_begin_record(out, HPROF_SEGMENT, item_size);
    if (item_size <= out->end - out->at)
        out->segment = out->buffer;
}

void hprof_put_bytes(struct hprof_output *out, const void *bytes, size_t size)
{
    for (size_t done = 0, piece; done < size; done += piece) {
        piece = MIN(size - done, HPROF_BUFFER_SIZE);
        uint8_t *to = hprof_reserve(out, piece);
        if (bytes)
            memcpy(to, (const uint8_t *)bytes + done, piece);
        else
            memset(to, 0, piece);
    }
}
