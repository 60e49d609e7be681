/* The reports of cjmap that come from a JVM's memory. */
#pragma once

#include "tools/common/subject.h"

bool forced_string_table(struct subject *subject, struct model_string_table *table, struct error *err);
bool forced_histogram(struct subject *subject, struct arena *arena, struct model_histogram *histogram,
                      struct error *err);

bool show_regions(struct subject *subject, bool json, struct arena *arena, struct error *err);
bool show_native(struct subject *subject, bool json, struct arena *arena, struct error *err);
