/* The block functions of the JDK's message digests, from libmd. */
#include "vm/jdk/intrinsics.h"
#include "vm/model/jdk.h"

#include <md5.h>
#include <sha1.h>
#include <sha2.h>

/* The arguments are the digest, an array and the block's offset in it. */
#define DEFINE_DIGEST(id, class_name, transform, word, block_size)                     \
    INTRINSIC(compress_##id)                                                           \
    {                                                                                  \
        const uint8_t *block = span_of(args[1], args[2].i, block_size, 1);             \
        if (block)                                                                     \
            transform(ELEMENTS(JDK_REF(object_in(args[0]), id##_state), word), block); \
        return block != NULL;                                                          \
    }                                                                                  \
    BUILTINS(id, class_name, { "implCompress0", "([BI)V", .intrinsic = compress_##id })

DEFINE_DIGEST(md5, "sun/security/provider/MD5", MD5Transform, uint32_t, MD5_BLOCK_LENGTH);
DEFINE_DIGEST(sha1, "sun/security/provider/SHA", SHA1Transform, uint32_t, SHA1_BLOCK_LENGTH);
DEFINE_DIGEST(sha256, "sun/security/provider/SHA2", SHA256Transform, uint32_t, SHA256_BLOCK_LENGTH);
DEFINE_DIGEST(sha512, "sun/security/provider/SHA5", SHA512Transform, uint64_t, SHA512_BLOCK_LENGTH);
