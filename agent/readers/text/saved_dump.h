/* Thread dumps as people save them: several to a file, inside a log whose lines carry a prefix or are
 * Docker's JSON records, with CRLF, or in UTF-8 or UTF-16 with a byte-order mark. */
#pragma once

#include "agent/readers/text/thread_dump.h"

/* Reads dump number `index`, counted from 1, or the last one for 0. `count` gets how many there are. Threads
 * that were pasted without the dump's title count as one dump. */
bool saved_dump_parse(const char *bytes, size_t length, size_t index, size_t *count, struct arena *arena,
                      struct model_threads *threads, struct error *err);
