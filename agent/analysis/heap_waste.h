/* Memory that reachable objects spend for nothing. */
#pragma once

#include "agent/analysis/heap_index.h"

struct waste_row {
    heap_node example;
    uint64_t count, bytes;
};

/* The heaviest rows, with totals over all of them. */
struct waste {
    VECTOR(struct waste_row);
    uint64_t row_count, bytes;
};

struct heap_waste {
    struct waste strings; /* equal strings; `bytes` is what keeping one would free */
    struct waste arrays;  /* the same for primitive arrays that belong to no string */
    struct waste empty;   /* collections with no element, by class; `bytes` includes their arrays */
    struct waste
        sparse; /* collections that use at most a quarter of a large array; `bytes` is the rest of it */
    struct waste
        classes; /* classes of one name from several loaders; `bytes` is what all but the largest retain */
    struct waste
        loaders; /* loaders that were closed or stopped, or whose every class a like loader also has */
};

/* Keeps `limit` rows of each kind, or all for 0. */
bool heap_find_waste(const struct heap_index *index, size_t limit, struct heap_waste *waste,
                     struct error *err);
void heap_waste_deinit(struct heap_waste *waste);
