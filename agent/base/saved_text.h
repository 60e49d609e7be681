/* Text files as editors, shells and log rotation leave them. */
#pragma once

#include "agent/base/macros.h"

/* Returns NUL-terminated text in UTF-8 or modified UTF-8, which the caller frees. A byte-order mark tells
 * UTF-16, and is dropped. So are NULs, with which a log begins after it has been rotated by truncation. */
char *saved_text_decode(const char *bytes, size_t length);
