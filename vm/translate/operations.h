/* Java's arithmetic, stated once for the interpreter's handlers and for folding constants.
 *
 * The upper half of an int is undefined, so int and long share the operations whose low half depends only on
 * low halves. References compare as ints. */
#pragma once

#include "vm/model/object.h"

#include <math.h>

/* Converts as the JVM does: NaN gives 0, and what is out of range gives the nearest bound. */
#define SATURATE(x, type, least, greatest) \
    ((x) != (x) ? 0 : (x) <= (least) ? (least) : (x) >= (double)(greatest) ? (greatest) : (type)(x))
#define ORDER(x, y, unordered) ((x) < (y) ? -1 : (x) == (y) ? 0 : (x) > (y) ? 1 : (unordered))

/* X(name, member of the result, value in terms of b and c) */

/* Each has a twin, NAME_IMM, whose `c` is a constant. */
#define INTEGER_OPERATIONS(X)                              \
    X(ADD, j, b.j + c.j)                                   \
    X(MUL, j, b.j *c.j)                                    \
    X(AND, j, b.j & c.j)                                   \
    X(OR, j, b.j | c.j)                                    \
    X(XOR, j, b.j ^ c.j)                                   \
    X(SUB_FROM, j, c.j - b.j)                              \
    X(SHL_INT, bits, (uint32_t)b.i << (c.i & 31))          \
    X(SHR_INT, i, b.i >> (c.i & 31))                       \
    X(USHR_INT, bits, (uint32_t)b.i >> (c.i & 31))         \
    X(ROTATE_INT, bits, __builtin_rotateleft32(b.i, c.i))  \
    X(SHL_LONG, bits, b.bits << (c.i & 63))                \
    X(SHR_LONG, j, b.j >> (c.i & 63))                      \
    X(USHR_LONG, bits, b.bits >> (c.i & 63))               \
    X(ROTATE_LONG, bits, __builtin_rotateleft64(b.j, c.i)) \
    X(MIN_INT, i, MIN(b.i, c.i))                           \
    X(MAX_INT, i, MAX(b.i, c.i))

/* These have twins too. `c` is not zero. Dividing the least value by -1 would trap. */
#define DIVISIONS(X)                             \
    X(DIV_INT, i, c.i == -1 ? -b.i : b.i / c.i)  \
    X(REM_INT, i, c.i == -1 ? 0 : b.i % c.i)     \
    X(DIV_LONG, j, c.j == -1 ? -b.j : b.j / c.j) \
    X(REM_LONG, j, c.j == -1 ? 0 : b.j % c.j)

#define BINARY_OPERATIONS(X)                    \
    X(ADD_FLOAT, f, b.f + c.f)                  \
    X(SUB_FLOAT, f, b.f - c.f)                  \
    X(MUL_FLOAT, f, b.f *c.f)                   \
    X(DIV_FLOAT, f, b.f / c.f)                  \
    X(REM_FLOAT, f, fmodf(b.f, c.f))            \
    X(ADD_DOUBLE, d, b.d + c.d)                 \
    X(SUB_DOUBLE, d, b.d - c.d)                 \
    X(MUL_DOUBLE, d, b.d *c.d)                  \
    X(DIV_DOUBLE, d, b.d / c.d)                 \
    X(REM_DOUBLE, d, fmod(b.d, c.d))            \
    X(MUL_HIGH, j, (__int128_t)b.j *c.j >> 64)  \
    X(ORDER_LONG, i, ORDER(b.j, c.j, 0))        \
    X(ORDER_FLOAT_LOW, i, ORDER(b.f, c.f, -1))  \
    X(ORDER_FLOAT_HIGH, i, ORDER(b.f, c.f, 1))  \
    X(ORDER_DOUBLE_LOW, i, ORDER(b.d, c.d, -1)) \
    X(ORDER_DOUBLE_HIGH, i, ORDER(b.d, c.d, 1))

#define UNARY_OPERATIONS(X)                                                   \
    X(MOVE, bits, b.bits)                                                     \
    X(NEG_FLOAT, f, -b.f)                                                     \
    X(NEG_DOUBLE, d, -b.d)                                                    \
    X(ABS_DOUBLE, d, fabs(b.d))                                               \
    X(SQRT_DOUBLE, d, sqrt(b.d))                                              \
    X(INT_TO_BYTE, i, (int8_t)b.i)                                            \
    X(INT_TO_SHORT, i, (int16_t)b.i)                                          \
    X(INT_TO_LONG, j, b.i)                                                    \
    X(INT_TO_FLOAT, f, b.i)                                                   \
    X(INT_TO_DOUBLE, d, b.i)                                                  \
    X(LONG_TO_FLOAT, f, b.j)                                                  \
    X(LONG_TO_DOUBLE, d, b.j)                                                 \
    X(FLOAT_TO_INT, i, SATURATE((double)b.f, int32_t, INT32_MIN, INT32_MAX))  \
    X(FLOAT_TO_LONG, j, SATURATE((double)b.f, int64_t, INT64_MIN, INT64_MAX)) \
    X(FLOAT_TO_DOUBLE, d, b.f)                                                \
    X(DOUBLE_TO_INT, i, SATURATE(b.d, int32_t, INT32_MIN, INT32_MAX))         \
    X(DOUBLE_TO_LONG, j, SATURATE(b.d, int64_t, INT64_MIN, INT64_MAX))        \
    X(DOUBLE_TO_FLOAT, f, (float)b.d)                                         \
    X(LEADING_ZEROS_INT, i, __builtin_clzg((uint32_t)b.i, 32))                \
    X(LEADING_ZEROS_LONG, i, __builtin_clzg(b.bits, 64))                      \
    X(TRAILING_ZEROS_INT, i, __builtin_ctzg((uint32_t)b.i, 32))               \
    X(TRAILING_ZEROS_LONG, i, __builtin_ctzg(b.bits, 64))                     \
    X(BIT_COUNT_INT, i, __builtin_popcount(b.i))                              \
    X(BIT_COUNT_LONG, i, __builtin_popcountll(b.bits))                        \
    X(REVERSE_BYTES_INT, bits, __builtin_bswap32(b.i))                        \
    X(REVERSE_BYTES_LONG, bits, __builtin_bswap64(b.bits))

/* X(name, its negation, when it holds). The integer ones have twins whose `c` is a 16-bit constant. */
#define INTEGER_CONDITIONS(X)             \
    X(IF_EQ, IF_NE, b.i == c.i)           \
    X(IF_LT, IF_GE, b.i < c.i)            \
    X(IF_EQ_LONG, IF_NE_LONG, b.j == c.j) \
    X(IF_LT_LONG, IF_GE_LONG, b.j < c.j)

#define FLOAT_CONDITIONS(X)                      \
    X(IF_EQ_FLOAT, IF_NE_FLOAT, b.f == c.f)      \
    X(IF_LT_FLOAT, IF_NOT_LT_FLOAT, b.f < c.f)   \
    X(IF_LE_FLOAT, IF_NOT_LE_FLOAT, b.f <= c.f)  \
    X(IF_EQ_DOUBLE, IF_NE_DOUBLE, b.d == c.d)    \
    X(IF_LT_DOUBLE, IF_NOT_LT_DOUBLE, b.d < c.d) \
    X(IF_LE_DOUBLE, IF_NOT_LE_DOUBLE, b.d <= c.d)

#define DEFINE_OPERATION(name, member, expression)                                \
    static inline union value compute_##name(union value b, UNUSED union value c) \
    {                                                                             \
        union value result = { .bits = 0 };                                       \
        result.member = (expression);                                             \
        return result;                                                            \
    }
#define DEFINE_CONDITION(name, negation, expression)              \
    static inline bool holds_##name(union value b, union value c) \
    {                                                             \
        return (expression);                                      \
    }

INTEGER_OPERATIONS(DEFINE_OPERATION)
DIVISIONS(DEFINE_OPERATION)
BINARY_OPERATIONS(DEFINE_OPERATION)
UNARY_OPERATIONS(DEFINE_OPERATION)
INTEGER_CONDITIONS(DEFINE_CONDITION)
FLOAT_CONDITIONS(DEFINE_CONDITION)

/* X(name, C type) for what fields and elements hold. A reference is loaded as 32 bits. */
#define LOAD_WIDTHS(X) X(I8, int8_t) X(U16, uint16_t) X(I16, int16_t) X(32, uint32_t) X(64, uint64_t)
#define STORE_WIDTHS(X) X(8, int8_t) X(16, int16_t) X(32, uint32_t) X(64, uint64_t)
