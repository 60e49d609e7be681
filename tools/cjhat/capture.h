/* The heap of a running JVM or a core, as a dump in a nameless file. */
#pragma once

#include "tools/cjhat/request.h"

/* Returns the descriptor, or -1. Sets `partial`, and says why, if something had to be left out. */
int capture_heap(struct source_name name, const struct request *request, const struct scratch *scratch,
                 bool *partial, struct error *err);
