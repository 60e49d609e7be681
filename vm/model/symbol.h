/* Interned names and descriptors: equal text is the same pointer. Safe from any thread; no safepoint. */
#pragma once

#include "agent/format/descriptor.h"

struct symbol {
    struct symbol *next;
    uint32_t hash;
    uint16_t length;
    char text[]; /* modified UTF-8, then a NUL */
};

/* `text` is at most 65535 bytes long. */
const struct symbol *symbol_intern(struct utf8 text);
/* NULL when no such symbol exists. */
const struct symbol *symbol_find(struct utf8 text);

static inline const struct symbol *symbol_of(const char *text)
{
    return symbol_intern(utf8_of(text));
}

static inline struct utf8 symbol_utf8(const struct symbol *symbol)
{
    return (struct utf8){ symbol->text, symbol->length };
}
