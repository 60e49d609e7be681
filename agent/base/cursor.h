/* A bounds-checked reader of bytes. Failure is sticky and reads then give zero, so a record is read as its
 * specification lists it and checked once, before any value is used. */
#pragma once

#include "agent/base/macros.h"

#include <endian.h>
#include <string.h>

struct cursor {
    const uint8_t *start, *at, *end;
    bool failed;
};

static inline struct cursor cursor_over(const void *bytes, size_t length)
{
    const uint8_t *start = bytes ? bytes : "";
    return (struct cursor){ start, start, start + length, false };
}

static inline bool cursor_failed(const struct cursor *in)
{
    return in->failed;
}

static inline size_t cursor_offset(const struct cursor *in)
{
    return in->at - in->start;
}

static inline size_t cursor_remaining(const struct cursor *in)
{
    return in->end - in->at;
}

/* Steps over `length` bytes and returns them in place, or NULL when fewer remain. */
static inline const uint8_t *cursor_bytes(struct cursor *in, size_t length)
{
    if (UNLIKELY(in->failed || length > cursor_remaining(in))) {
        in->failed = true;
        return NULL;
    }
    in->at += length;
    return in->at - length;
}

/* Steps over `length` bytes and returns a cursor confined to them. */
static inline struct cursor cursor_slice(struct cursor *in, size_t length)
{
    const uint8_t *bytes = cursor_bytes(in, length);
    struct cursor slice = cursor_over(bytes, bytes ? length : 0);
    slice.failed = !bytes;
    return slice;
}

static inline void cursor_seek(struct cursor *in, size_t offset)
{
    in->at = in->start;
    cursor_bytes(in, offset);
}

#define CURSOR_DEFINE_READ(name, type, to_host)                \
    static inline type name(struct cursor *in)                 \
    {                                                          \
        type value = 0;                                        \
        const uint8_t *bytes = cursor_bytes(in, sizeof value); \
        if (LIKELY(bytes))                                     \
            memcpy(&value, bytes, sizeof value);               \
        return to_host(value);                                 \
    }

CURSOR_DEFINE_READ(cursor_u8, uint8_t, )
CURSOR_DEFINE_READ(cursor_be16, uint16_t, be16toh)
CURSOR_DEFINE_READ(cursor_be32, uint32_t, be32toh)
CURSOR_DEFINE_READ(cursor_be64, uint64_t, be64toh)
CURSOR_DEFINE_READ(cursor_le16, uint16_t, le16toh)
CURSOR_DEFINE_READ(cursor_le32, uint32_t, le32toh)
CURSOR_DEFINE_READ(cursor_le64, uint64_t, le64toh)
