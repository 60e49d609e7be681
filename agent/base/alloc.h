/* Allocation of bookkeeping whose size the program bounds. These abort when the C heap is exhausted, as
 * nothing useful can follow. Memory sized by a target or a file uses malloc or mmap and reports failure. */
#pragma once

#include "agent/base/macros.h"

#include <stdarg.h>
#include <stdlib.h>

/* Zero-filled. */
void *must_alloc(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
void *must_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
char *must_strdup(const char *text) __attribute__((returns_nonnull));
char *must_strndup(const char *text, size_t length) __attribute__((returns_nonnull));
char *must_format(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
char *must_vformat(const char *format, va_list arguments) PRINTF_LIKE(1, 0) __attribute__((returns_nonnull));

#define NEW(type) ((type *)must_alloc(1, sizeof(type)))

static inline void free_indirect(void *variable)
{
    free(*(void **)variable);
}

/* Frees a pointer variable when it leaves its scope. */
#define AUTO_FREE CLEANUP(free_indirect)
