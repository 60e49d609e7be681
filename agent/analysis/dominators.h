/* The dominator tree of a large graph, without recursion, in O(m log n) time. docs/cjhat.md gives the method
 * and the memory that each step takes. */
#pragma once

#include "agent/base/scratch.h"

enum { GRAPH_MAX_VERTICES = 1 << 30 };
#define GRAPH_WEAK (UINT32_C(1) << 31)

/* Vertex 0 is the root. The edges of v are edges[first[v]] up to edges[first[v + 1]], and each is the number
 * of its target, perhaps with GRAPH_WEAK. An edge to 0 counts for nothing. Both arrays are scratch blocks.
 *
 * A weak edge has no effect on what strong edges reach. Any other target of a reached weak edge counts as a
 * child of the root. */
struct graph {
    uint32_t vertex_count;
    uint32_t *first, *edges;
};

/* Nodes are numbered in preorder, so the subtree of node n is the range from n to n + extent[n]. The strongly
 * reachable ones come first, then the weakly reachable, then the rest, which are not in the tree. */
struct dominator_tree {
    uint32_t strong_count, reachable_count;
    uint32_t *node_of_vertex, *extent;
};

/* Uses up the graph. The tree's arrays are scratch blocks. */
bool dominators_find(struct graph graph, struct scratch *scratch, struct dominator_tree *tree,
                     struct error *err);
