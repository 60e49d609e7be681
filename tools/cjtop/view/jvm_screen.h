/* The screen for one JVM. */
#pragma once

#include "tools/cjtop/watch/worker.h"

enum departure { DEPARTURE_QUIT, DEPARTURE_BACK, DEPARTURE_FAILED };

/* Takes over the JVM, and starts with the stack of the thread that named it, if one did. Esc leaves the
 * screen only if `may_go_back`. */
enum departure jvm_screen_run(struct jvm *jvm, int64_t interval_ns, bool may_go_back, struct error *err);
