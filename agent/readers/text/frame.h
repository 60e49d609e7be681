/* One frame of a stack, as text. */
#pragma once

#include "agent/base/arena.h"
#include "agent/base/map.h"
#include "agent/model/threads.h"

/* Reads a thread dump's "a.B.run(module@1/B.java:7)" or a StackTraceElement's "module/a.B.run(B.java:7)".
 * Threads share most of their frames, so each text is parsed once and kept in `seen`. */
struct model_frame frame_parse(const char *text, struct map *seen, struct arena *arena);
