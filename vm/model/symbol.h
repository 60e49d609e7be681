/* Interned names and descriptors: equal text is the same pointer. Safe from any thread; no safepoint. */
#pragma once

#include "agent/format/descriptor.h"

struct symbol {
    struct symbol *next;
    uint32_t hash;
    uint16_t length;
    uint16_t users; /* sticks at its maximum */
    char text[];    /* modified UTF-8, then a NUL */
};

enum { MAX_SYMBOL_LENGTH = UINT16_MAX };

/* The symbol lives for ever. `text` is at most MAX_SYMBOL_LENGTH bytes long. */
const struct symbol *symbol_intern(struct utf8 text);
/* The same, but it lives until it is released. */
const struct symbol *symbol_acquire(struct utf8 text);
/* Takes NULL too. */
void symbol_release(const struct symbol *symbol);
/* NULL when no such symbol exists. Unless something else holds it, it lives until the thread next stops. */
const struct symbol *symbol_find(struct utf8 text);

static inline void symbol_release_indirect(const struct symbol **symbol)
{
    symbol_release(*symbol);
}

/* Releases a symbol variable when it leaves its scope. */
#define AUTO_RELEASE CLEANUP(symbol_release_indirect)

static inline const struct symbol *symbol_of(const char *text)
{
    return symbol_intern(utf8_of(text));
}

static inline struct utf8 symbol_utf8(const struct symbol *symbol)
{
    return (struct utf8){ symbol->text, symbol->length };
}

/* Frees the released symbols, if there are enough of them. At a safepoint. */
void symbol_table_sweep(void);

struct symbol_statistics {
    size_t buckets, entries, bytes, longest_bucket;
    double bucket_variance;
};

struct symbol_statistics symbol_table_statistics(void);
