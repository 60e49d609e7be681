/* Thread dumps as people save them: several to a file, inside a log whose lines carry a prefix or are
 * Docker's JSON records, and with CRLF. */
#pragma once

#include "agent/readers/text/thread_dump.h"

/* Reads dump number `index`, counted from 1, or the last one for 0. `count` gets how many there are. Threads
 * that were pasted without the dump's title count as one dump. */
bool saved_dump_parse(const char *text, size_t index, size_t *count, struct arena *arena,
                      struct model_threads *threads, struct error *err);
