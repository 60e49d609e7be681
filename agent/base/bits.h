/* Sets of small integers, as arrays of 64-bit words that the caller allocates. */
#pragma once

#include "agent/base/macros.h"

static inline size_t bits_size(size_t count)
{
    return (count / 64 + 1) * sizeof(uint64_t);
}

static inline bool bits_test(const uint64_t *bits, size_t at)
{
    return bits[at / 64] >> (at % 64) & 1;
}

static inline void bits_set(uint64_t *bits, size_t at)
{
    bits[at / 64] |= (uint64_t)1 << (at % 64);
}

/* Sets the bit, and says whether it was clear. */
static inline bool bits_claim(uint64_t *bits, size_t at)
{
    if (bits_test(bits, at))
        return false;
    bits_set(bits, at);
    return true;
}
