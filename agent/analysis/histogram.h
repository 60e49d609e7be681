/* Counts a heap's objects by class. */
#pragma once

#include "agent/model/reader.h"

/* The names last as long as the reader. */
bool histogram_take(struct reader *reader, struct arena *arena, struct model_histogram *out,
                    struct error *err);

enum { HISTOGRAM_AGES = 16, HISTOGRAM_PARTS = MODEL_SPACE_KINDS + HISTOGRAM_AGES };

struct histogram_part {
    const char *title; /* such as "eden" or "age 2" */
    struct model_histogram histogram;
};

/* One histogram for each space; or for the old generation and each age of young objects. Most parts are
 * empty. */
bool histogram_take_split(struct reader *reader, bool by_age, struct arena *arena,
                          struct histogram_part parts[HISTOGRAM_PARTS], struct error *err);

/* Orders rows by bytes, then by name. */
void histogram_sort(struct model_histogram *histogram);
