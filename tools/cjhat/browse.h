/* The dominator tree on the screen, one level at a time, with each object's fields, referrers and path. */
#pragma once

#include "agent/analysis/heap_index.h"

/* Starts at `node`, or at the roots for 0, and returns when the user quits. */
bool browse(const struct heap_index *index, const char *title, heap_node node, struct error *err);
