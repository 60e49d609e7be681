/* A heap dump at the caller's path, which the JVM writes unless its memory is to be read. */
#pragma once

#include "tools/cjmap/request.h"
#include "tools/common/subject.h"

bool dump_heap(struct subject *subject, const struct request *request, struct arena *arena,
               struct error *err);
