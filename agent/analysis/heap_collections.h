/* The JDK's collections and their subclasses, read from their private fields. A torn or corrupt one gives
 * what can be reached, and no walk takes more steps than the heap has objects. */
#pragma once

#include "agent/analysis/heap_index.h"

struct collection {
    const struct heap_index *index;
    const struct collection_kind *kind;
    heap_node node;    /* the collection proper, inside any wrappers */
    heap_node storage; /* its array, or its first link */
    bool is_map;       /* false for a set, although that is made of one */
    heap_node table;   /* its array, or 0 */
    uint32_t capacity; /* the length of that */
};

bool collection_open(const struct heap_index *index, heap_node node, struct collection *collection);

uint64_t collection_size(const struct collection *collection);

/* An element arrives as `value`, with `key` 0. Returning false ends the walk. */
typedef bool collection_visitor(void *context, heap_node key, heap_node value);
void collection_walk(const struct collection *collection, collection_visitor *visit, void *context);
