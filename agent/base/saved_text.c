#include "agent/base/saved_text.h"

#include "agent/base/alloc.h"
#include "agent/base/mutf8.h"

#include <string.h>

static char *decode_utf16(const uint8_t *bytes, size_t length, bool big_endian)
{
    uint8_t *text = must_alloc(length / 2 + 1, MUTF8_MAX_UNIT_BYTES), *at = text;
    for (size_t i = 0; i + 1 < length; i += 2)
        at += mutf8_encode(bytes[i + !big_endian] << 8 | bytes[i + big_endian], at);
    return (char *)text;
}

char *saved_text_decode(const char *bytes, size_t length)
{
    if (length >= 2 && (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0))
        return decode_utf16((const uint8_t *)bytes + 2, length - 2, bytes[0] == '\xFE');
    char *text = must_alloc(length + 1, 1), *at = text;
    for (size_t i = length >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0; i < length; i++)
        if (bytes[i])
            *at++ = bytes[i];
    return text;
}
