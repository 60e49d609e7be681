/* Totals by class, package, loader or holder. */
#pragma once

#include "agent/analysis/heap_index.h"

struct heap_group {
    const char *name;
    int64_t objects, shallow;
    /* What its members retain between them, each object counted once. Objects that several members share, and
     * that none dominates, are not included. */
    int64_t retained;
};

typedef VECTOR(struct heap_group) heap_groups;

enum heap_grouping { HEAP_BY_CLASS, HEAP_BY_PACKAGE, HEAP_BY_LOADER };

/* Each of these adds rows in no order, with names in the arena or the snapshot. Classes of one name form one
 * row. */

/* Needs no index, so it counts garbage too, leaves `retained` unknown and names a loader by its id. */
void heap_group_shallow(const struct snapshot *snapshot, enum heap_grouping grouping, heap_groups *groups,
                        struct arena *arena);

/* Groups the nodes from `start` up to `end`. */
void heap_group_range(const struct heap_index *index, heap_node start, heap_node end,
                      enum heap_grouping grouping, heap_groups *groups, struct arena *arena);

/* Holders have names that last from one dump to the next: a static field, a thread, or else the class of an
 * object that no one other object dominates. `objects` counts what they retain. A holder may lie within
 * another. */
void heap_group_holders(const struct heap_index *index, heap_groups *groups, struct arena *arena);

/* `after` minus `before`, by name, without the rows that did not change. */
void heap_groups_subtract(const heap_groups *after, const heap_groups *before, heap_groups *growth);

enum heap_order { HEAP_MOST_OBJECTS, HEAP_MOST_SHALLOW, HEAP_MOST_RETAINED };

void heap_groups_sort(heap_groups *groups, enum heap_order order);
