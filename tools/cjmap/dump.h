/* A heap dump that the JVM writes, brought to the caller's path. */
#pragma once

#include "tools/cjmap/request.h"
#include "tools/common/query.h"

bool dump_heap(struct jvm *jvm, const struct request *request, struct arena *arena, struct error *err);
