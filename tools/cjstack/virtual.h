/* Virtual threads, which a thread dump leaves out and which a JVM lists only in a file. */
#pragma once

#include "tools/common/query.h"

/* Appends them to `threads`. A JVM before 21 has none. `stage_dir` may be NULL. */
bool virtual_threads_add(struct jvm *jvm, const char *stage_dir, struct arena *arena,
                         struct model_threads *threads, struct error *err);
