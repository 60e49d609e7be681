/* Steps for taking apart the lines that a JVM prints. Each works on NUL-terminated text. */
#pragma once

#include "agent/base/macros.h"

#include <stdlib.h>
#include <string.h>

/* Steps over `words` if the text starts with them. */
static inline bool scan_words(const char **at, const char *words)
{
    size_t length = strlen(words);
    bool found = strncmp(*at, words, length) == 0;
    *at += found ? length : 0;
    return found;
}

static inline const char *scan_blanks(const char *at)
{
    return at + strspn(at, " \t");
}

/* What follows the first `label` in the text, or NULL. The text may be NULL. */
static inline const char *scan_after(const char *text, const char *label)
{
    const char *found = text ? strstr(text, label) : NULL;
    return found ? found + strlen(label) : NULL;
}

/* A decimal number, with a point or a comma as the JVM's locale has it, times `unit`. -1 if there is none, if
 * it is too large, or if `*at` is NULL. */
int64_t scan_decimal(const char **at, int64_t unit);

/* The bytes in "123", "12B", "1024K", "256 K", "3.5M" or "2G", or -1 as above. */
int64_t scan_size(const char *at);
