/* Comparing, searching, hashing and recoding the bytes of strings. */
#include "vm/jdk/intrinsics.h"

INTRINSIC(latin1_equals)
{
    const struct object *a = object_in(args[0]), *b = object_in(args[1]);
    return a && b &&
           give_int(args,
                    a->length == b->length && memcmp(ELEMENTS(a, char), ELEMENTS(b, char), a->length) == 0);
}

INTRINSIC(latin1_compare)
{
    const struct object *a = object_in(args[0]), *b = object_in(args[1]);
    if (!a || !b)
        return false;
    size_t common = MIN(a->length, b->length),
           at = first_difference(ELEMENTS(a, uint8_t), ELEMENTS(b, uint8_t), common);
    return give_int(args, at < common ? ELEMENTS(a, uint8_t)[at] - ELEMENTS(b, uint8_t)[at]
                                      : a->length - b->length);
}

static bool give_position(union value *args, const char *found)
{
    return give_int(args, found ? found - ELEMENTS(object_in(args[0]), char) : -1);
}

INTRINSIC(latin1_index_of_char)
{
    const struct object *text = object_in(args[0]);
    int32_t from = MAX(args[2].i, 0);
    if (!text || args[1].i >> 8 || from > text->length)
        return false;
    return give_position(args, memchr(ELEMENTS(text, char) + from, args[1].i, text->length - from));
}

INTRINSIC(latin1_last_index_of_char)
{
    const struct object *text = object_in(args[0]);
    if (!text || args[1].i >> 8 || args[2].i < 0)
        return false;
    return give_position(args,
                         memrchr(ELEMENTS(text, char), args[1].i, MIN(args[2].i, text->length - 1) + 1));
}

INTRINSIC(latin1_index_of)
{
    int32_t from = args[4].i, count = args[1].i - from;
    const char *text = span_of(args[0], from, count, 1), *wanted = span_of(args[2], 0, args[3].i, 1);
    return text && wanted && args[3].i > 0 && give_position(args, memmem(text, count, wanted, args[3].i));
}

#define DEFINE_HASH(name, type)                                                 \
    INTRINSIC(name)                                                             \
    {                                                                           \
        const struct object *text = object_in(args[0]);                         \
        if (!text)                                                              \
            return false;                                                       \
        uint32_t hash = 0;                                                      \
        for (size_t i = 0, count = text->length / sizeof(type); i < count; i++) \
            hash = hash * 31 + ELEMENTS(text, type)[i];                         \
        return give_int(args, hash);                                            \
    }

DEFINE_HASH(latin1_hash, uint8_t)
DEFINE_HASH(utf16_hash, uint16_t)

/* The arguments of each recoding are a source, its start, a target, its start and a count. */

INTRINSIC(inflate)
{
    int32_t count = args[4].i;
    const uint8_t *from = span_of(args[0], args[1].i, count, 1);
    uint16_t *to = span_of(args[2], args[3].i, count, 2);
    for (int32_t i = 0; from && to && i < count; i++)
        to[i] = from[i];
    return from && to;
}

/* Narrows the characters if all are at most `limit`, which is one less than a power of two. */
static bool narrow(union value *args, uint16_t limit)
{
    int32_t count = args[4].i;
    const uint16_t *from = span_of(args[0], args[1].i, count, 2);
    uint8_t *to = span_of(args[2], args[3].i, count, 1);
    /* A caller that stops at each wide character calls again for the rest, so a failure must be found early.
     */
    for (int32_t block = 0; from && block < count; block += 64) {
        uint16_t all_bits = 0;
        for (int32_t i = block; i < count && i - block < 64; i++)
            all_bits |= from[i];
        if (all_bits > limit)
            return false;
    }
    for (int32_t i = 0; from && to && i < count; i++)
        to[i] = from[i];
    return from && to && give_int(args, count);
}

INTRINSIC(narrow_to_latin1)
{
    return narrow(args, UINT8_MAX);
}

INTRINSIC(narrow_to_ascii)
{
    return narrow(args, INT8_MAX);
}

INTRINSIC(has_negatives)
{
    const uint8_t *bytes = span_of(args[0], args[1].i, args[2].i, 1);
    uint8_t all_bits = 0;
    for (int32_t i = 0; bytes && i < args[2].i; i++)
        all_bits |= bytes[i];
    return bytes && give_int(args, all_bits > INT8_MAX);
}

BUILTINS(latin1, "java/lang/StringLatin1", { "equals", "([B[B)Z", .intrinsic = latin1_equals },
         { "compareTo", "([B[B)I", .intrinsic = latin1_compare },
         { "indexOf", "([BII)I", .intrinsic = latin1_index_of_char },
         { "lastIndexOf", "([BII)I", .intrinsic = latin1_last_index_of_char },
         { "indexOf", "([BI[BII)I", .intrinsic = latin1_index_of },
         { "hashCode", "([B)I", .intrinsic = latin1_hash }, { "inflate", "([BI[CII)V", .intrinsic = inflate },
         { "inflate", "([BI[BII)V", .intrinsic = inflate });

BUILTINS(utf16, "java/lang/StringUTF16", { "hashCode", "([B)I", .intrinsic = utf16_hash },
         { "compress", "([CI[BII)I", .intrinsic = narrow_to_latin1 },
         { "compress", "([BI[BII)I", .intrinsic = narrow_to_latin1 });

BUILTINS(string_coding, "java/lang/StringCoding", { "hasNegatives", "([BII)Z", .intrinsic = has_negatives },
         { "implEncodeISOArray", "([BI[BII)I", .intrinsic = narrow_to_latin1 },
         { "implEncodeAsciiArray", "([CI[BII)I", .intrinsic = narrow_to_ascii });

BUILTINS(iso_encoder, "sun/nio/cs/ISO_8859_1$Encoder",
         { "implEncodeISOArray", "([CI[BII)I", .intrinsic = narrow_to_latin1 });
