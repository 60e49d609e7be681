/* The bodies of constants, arithmetic and branches. */
#pragma once

#include "vm/interp/machine.h"
#include "vm/translate/profile.h"

BODY(CONST)
{
    return produce(m, LONG_VALUE(m->ip->x));
}

BODY(CONST_WIDE)
{
    return produce(m, LONG_VALUE(m->ip->words[0].bits));
}

BODY(CONST_REF)
{
    return produce(m, INT_VALUE(*(ref_t *)m->ip->words[0].pointer));
}

#define COMPUTE(body, name, right)                          \
    BODY(body)                                              \
    {                                                       \
        return produce(m, compute_##name(SOURCE_B, right)); \
    }

#define X(name, member, expression) COMPUTE(name, name, SOURCE_C)
INTEGER_OPERATIONS(X)
BINARY_OPERATIONS(X)
#undef X

#define X(name, member, expression) COMPUTE(name##_IMM, name, LONG_VALUE(m->ip->x))
INTEGER_OPERATIONS(X)
DIVISIONS(X)
#undef X

#define X(name, member, expression) COMPUTE(name, name, NO_VALUE)
UNARY_OPERATIONS(X)
#undef X

#define X(name, member, expression)                            \
    BODY(name)                                                 \
    {                                                          \
        if (UNLIKELY(SOURCE_C.member == 0))                    \
            return slow_division_by_zero;                      \
        return produce(m, compute_##name(SOURCE_B, SOURCE_C)); \
    }
DIVISIONS(X)
#undef X

#define BRANCH_IF(body, condition)                          \
    BODY(body)                                              \
    {                                                       \
        return (condition) ? branch_by(m, m->ip->x) : NULL; \
    }

#define X(name, negation, expression)                 \
    BRANCH_IF(name, holds_##name(SOURCE_B, SOURCE_A)) \
    BRANCH_IF(negation, !holds_##name(SOURCE_B, SOURCE_A))
INTEGER_CONDITIONS(X)
FLOAT_CONDITIONS(X)
#undef X

#define X(name, negation, expression)                                            \
    BRANCH_IF(name##_IMM, holds_##name(SOURCE_B, LONG_VALUE((int16_t)m->ip->a))) \
    BRANCH_IF(negation##_IMM, !holds_##name(SOURCE_B, LONG_VALUE((int16_t)m->ip->a)))
INTEGER_CONDITIONS(X)
#undef X

BRANCH_IF(IF_CLASS_NE, UNLIKELY(!source_ref(m) ||
                                ref_decode(source_ref(m))->class_index != (uint32_t)m->ip->words[0].bits))
BRANCH_IF(IF_METHOD_NE,
          UNLIKELY(!source_ref(m) ||
                   object_class(ref_decode(source_ref(m)))->vtable[m->ip->a] != m->ip->words[0].pointer))

BODY(JUMP)
{
    return branch_by(m, m->ip->x);
}

BODY(TABLE_SWITCH)
{
    const struct switch_table *table = (const struct switch_table *)m->ip->words;
    uint32_t position = SOURCE_B.i - table->low;
    return branch_by(m, position < table->count ? table->entries[position] : m->ip->x);
}

BODY(LOOKUP_SWITCH)
{
    const struct switch_table *table = (const struct switch_table *)m->ip->words;
    const int32_t *key = table->entries, wanted = SOURCE_B.i;
    for (uint32_t count = table->count; count > 1; count -= count / 2)
        key += key[count / 2] <= wanted ? count / 2 : 0;
    return branch_by(m, table->count > 0 && *key == wanted ? key[table->count] : m->ip->x);
}

BODY(COUNT)
{
    struct block_profile *profile = m->ip->words[0].pointer;
    profile->count += profile->count < UINT32_MAX;
    return UNLIKELY(--((struct op *)m->ip)->x <= 0) ? slow_hot : NULL;
}

BODY(TALLY)
{
    ++*(uint64_t *)m->ip->words[0].pointer;
    return NULL;
}
