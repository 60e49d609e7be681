/* Counts a heap's objects by class. */
#pragma once

#include "agent/model/reader.h"

/* The names last as long as the reader. */
bool histogram_take(struct reader *reader, struct arena *arena, struct model_histogram *out,
                    struct error *err);

/* Orders rows by bytes, then by name. */
void histogram_sort(struct model_histogram *histogram);
