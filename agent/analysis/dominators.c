/* Semidominators as Lengauer and Tarjan define them, then each immediate dominator as the nearest dominator
 * of the parent that is not after the semidominator (Georgiadis's Semi-NCA). After the search, vertices go by
 * their preorder numbers. Arrays change their meaning from step to step, because memory is what limits the
 * job. */
#include "agent/analysis/dominators.h"

#include "agent/base/bits.h"
#include "agent/base/parallel.h"

#include <stdatomic.h>
#include <string.h>

#define LAST_EDGE (UINT32_C(1) << 30)
#define TARGET_MASK (LAST_EDGE - 1)

enum { RANGE = 1 << 16, BLOCK_EDGES = 340, LOOK_AHEAD = 16, PATH_STEPS = 4 };

/* Edges outside the search tree whose targets lie in one range, which leaves 16 bits of each to store. */
struct block {
    uint32_t next, count;
    uint32_t sources[BLOCK_EDGES];
    uint16_t targets[BLOCK_EDGES];
};

struct work {
    struct scratch *scratch;
    struct error *err;
    uint32_t vertex_count, edge_count, weak_count, range_count;
    uint32_t strong_count, count;
    uint32_t *edges;
    uint32_t *order;       /* by vertex: its first edge until the search meets it, and then its number */
    uint32_t *parent;      /* in the search tree; then a shortcut to an ancestor; then the dominator */
    uint32_t *range_edges; /* the first edge of each range of vertices */
    uint64_t *has_edges, *seen, *is_root;
    uint64_t *shape; /* of the search tree: a 1 for each step down and a 0 for each step up */
    size_t steps;
    uint32_t *stack, *weak_targets, weak_target_count;
    struct block *blocks; /* block 0 stands for none */
    atomic_uint block_count;
    uint32_t *heads; /* of the lists of blocks, by worker and range */
    /* Most semidominators are the parent. The others are stacked, from the last vertex down. */
    uint64_t *has_semi;
    uint32_t *semis, semi_count;
};

#define ALLOCATE(work, variable, count) \
    ((variable) = SCRATCH_ARRAY((work)->scratch, typeof(*(variable)), count, (work)->err))
#define ALLOCATE_BITS(work, variable, count) \
    ((variable) = scratch_alloc((work)->scratch, bits_size(count), (work)->err))

/* Marks where each list of edges ends, so that the table of their starts can be overwritten. */
static bool prepare(struct work *work)
{
    if (!ALLOCATE_BITS(work, work->has_edges, work->vertex_count) ||
        !ALLOCATE(work, work->range_edges, work->range_count + 1))
        return false;
    const uint32_t *first = work->order;
    for (uint32_t vertex = 0; vertex < work->vertex_count; vertex++) {
        if (first[vertex] != first[vertex + 1]) {
            work->edges[first[vertex + 1] - 1] |= LAST_EDGE;
            bits_set(work->has_edges, vertex);
        }
    }
    for (uint32_t range = 0; range <= work->range_count; range++)
        work->range_edges[range] = first[MIN(range * RANGE, work->vertex_count)];
    uint32_t weak = 0;
    for (uint32_t edge = 0; edge < work->edge_count; edge++)
        weak += work->edges[edge] >> 31;
    work->weak_count = weak;
    return true;
}

/* Numbers a vertex, and returns its first edge or NULL. */
static inline uint32_t *enter(struct work *work, uint32_t vertex, uint32_t parent)
{
    uint32_t *edge = bits_test(work->has_edges, vertex) ? &work->edges[work->order[vertex]] : NULL;
    work->order[vertex] = work->count;
    work->parent[work->count++] = parent;
    bits_set(work->shape, work->steps++);
    return edge;
}

/* Tree edges are erased as they are taken. The stack holds the next edge of each vertex on the path, or 0. */
static void search_from(struct work *shared, uint32_t start)
{
    struct work own = *shared, *work = &own;
    uint32_t current = work->count, *top = work->stack;
    for (uint32_t *edge = enter(work, start, 0);;) {
        while (!edge) {
            work->steps++;
            if (top == work->stack) {
                *shared = own;
                return;
            }
            current = work->parent[current];
            edge = *--top ? &work->edges[*top] : NULL;
        }
        uint32_t *taken = edge, target = *taken & TARGET_MASK;
        edge = *taken & LAST_EDGE ? NULL : taken + 1;
        if (UNLIKELY(*taken & GRAPH_WEAK)) {
            work->weak_targets[work->weak_target_count++] = target;
        } else if (bits_claim(work->seen, target)) {
            *taken &= LAST_EDGE;
            *top++ = edge ? edge - work->edges : 0;
            edge = enter(work, target, current);
            current = work->count - 1;
        }
    }
}

static bool search(struct work *work)
{
    uint32_t count = work->vertex_count, root_count = work->order[1];
    if (!ALLOCATE(work, work->parent, count) || !ALLOCATE(work, work->stack, count) ||
        !ALLOCATE(work, work->weak_targets, work->weak_count) || !ALLOCATE_BITS(work, work->seen, count) ||
        !ALLOCATE_BITS(work, work->is_root, count) || !ALLOCATE_BITS(work, work->shape, 2 * (size_t)count))
        return false;
    work->count = 1;
    bits_set(work->seen, 0);
    /* Other edges into the root's own targets change nothing, so the search is kept from taking them. */
    for (uint32_t *edge = work->edges; edge < work->edges + root_count; edge++)
        if (!bits_claim(work->seen, *edge & TARGET_MASK))
            *edge &= LAST_EDGE;
    memcpy(work->is_root, work->seen, bits_size(count));
    for (uint32_t *edge = work->edges; edge < work->edges + root_count; edge++)
        if (*edge & TARGET_MASK)
            search_from(work, *edge & TARGET_MASK);
    work->strong_count = work->count;
    for (uint32_t i = 0; i < work->weak_target_count; i++)
        if (bits_claim(work->seen, work->weak_targets[i]))
            search_from(work, work->weak_targets[i]);
    scratch_free(work->scratch, work->stack);
    scratch_free(work->scratch, work->weak_targets);
    return true;
}

static inline void add_edge(struct work *work, uint32_t *heads, uint32_t source, uint32_t target)
{
    uint32_t *head = &heads[target / RANGE];
    if (UNLIKELY(!*head || work->blocks[*head].count == BLOCK_EDGES)) {
        uint32_t fresh = ++work->block_count;
        work->blocks[fresh].next = *head;
        *head = fresh;
    }
    struct block *block = &work->blocks[*head];
    block->sources[block->count] = source;
    block->targets[block->count++] = target % RANGE;
}

static void reverse_range(void *context, size_t range, unsigned worker)
{
    struct work *work = context;
    uint32_t *start = work->edges + work->range_edges[range],
             *end = work->edges + work->range_edges[range + 1];
    uint32_t *heads = work->heads + worker * work->range_count;
    for (uint32_t vertex = range * RANGE, *at = start; at < end; vertex++) {
        bool reached = bits_test(work->seen, vertex);
        for (uint32_t edge = bits_test(work->has_edges, vertex) ? 0 : LAST_EDGE; !(edge & LAST_EDGE);) {
            if (end - at > LOOK_AHEAD)
                __builtin_prefetch(&work->order[at[LOOK_AHEAD] & TARGET_MASK]);
            edge = *at++;
            if (!reached || bits_test(work->is_root, edge & TARGET_MASK))
                continue;
            uint32_t source = work->order[vertex], target = work->order[edge & TARGET_MASK];
            bool strong = !(edge & GRAPH_WEAK) && source < work->strong_count;
            if (strong || target >= work->strong_count)
                add_edge(work, heads, edge & GRAPH_WEAK ? 0 : source, target);
        }
    }
    scratch_discard(start, end);
}

/* Turns the edges that remain into lists by target. */
static bool reverse_edges(struct work *work)
{
    size_t lists = PARALLEL_MAX_WORKERS * (size_t)work->range_count;
    if (!ALLOCATE(work, work->heads, lists) ||
        !ALLOCATE(work, work->blocks, (work->edge_count - (work->count - 1)) / BLOCK_EDGES + lists + 1))
        return false;
    parallel_for(work->range_count, reverse_range, work);
    scratch_free(work->scratch, work->edges);
    scratch_free(work->scratch, work->has_edges);
    scratch_free(work->scratch, work->is_root);
    return true;
}

#define BLOCKS_FOREACH(block, work, range)                                                               \
    for (size_t list_ = (range); list_ < PARALLEL_MAX_WORKERS * (size_t)(work)->range_count;             \
         list_ += (work)->range_count)                                                                   \
        for (const struct block *block = &(work)->blocks[(work)->heads[list_]]; block != (work)->blocks; \
             block = &(work)->blocks[block->next])

static size_t largest_range(const struct work *work)
{
    size_t largest = 0;
    for (uint32_t range = 0; range < work->range_count; range++) {
        size_t count = 0;
        BLOCKS_FOREACH (block, work, range)
            count += block->count;
        largest = MAX(largest, count);
    }
    return largest;
}

/* Afterwards the sources of target t lie from sources[starts[t]] up to sources[starts[t + 1]]. */
static void sort_range(const struct work *work, uint32_t range, uint32_t *starts, uint32_t *sources)
{
    memset(starts, 0, (RANGE + 1) * sizeof *starts);
    BLOCKS_FOREACH (block, work, range)
        for (uint32_t i = 0; i < block->count; i++)
            starts[block->targets[i]]++;
    for (uint32_t target = 1; target <= RANGE; target++)
        starts[target] += starts[target - 1];
    BLOCKS_FOREACH (block, work, range)
        for (uint32_t i = 0; i < block->count; i++)
            sources[--starts[block->targets[i]]] = block->sources[i];
}

/* The least semidominator on the tree path up from `vertex`, among vertices after `bound`. The path is
 * reversed on the way up, and shortened on the way back. */
static inline uint32_t least_above(uint32_t *ancestor, uint32_t *least, uint32_t vertex, uint32_t bound)
{
    uint32_t below = 0;
    while (ancestor[vertex] > bound) {
        uint32_t above = ancestor[vertex];
        __builtin_prefetch(&least[vertex]);
        ancestor[vertex] = below;
        below = vertex;
        vertex = above;
    }
    uint32_t top = ancestor[vertex], result = least[vertex];
    while (below) {
        uint32_t next = ancestor[below];
        ancestor[below] = top;
        result = least[below] = MIN(least[below], result);
        below = next;
    }
    return result;
}

/* Each source that is soon to come is fetched one step further up its path than the one after it. */
static inline void prefetch_paths(const uint32_t *ancestor, const uint32_t *least, const uint32_t *source)
{
#pragma unroll
    for (int steps = 0; steps < PATH_STEPS; steps++) {
        uint32_t vertex = source[steps * (LOOK_AHEAD / PATH_STEPS) - LOOK_AHEAD];
        for (int i = 0; i < steps; i++)
            vertex = ancestor[vertex];
        __builtin_prefetch(&ancestor[vertex]);
        __builtin_prefetch(&least[vertex]);
    }
}

static bool find_semidominators(struct work *work)
{
    uint32_t *least, *starts, *sources, *parent = work->parent;
    if (!ALLOCATE(work, least, work->count) || !ALLOCATE(work, starts, RANGE + 1) ||
        !ALLOCATE(work, sources, largest_range(work) + LOOK_AHEAD) ||
        !ALLOCATE(work, work->semis, work->count) || !ALLOCATE_BITS(work, work->has_semi, work->count))
        return false;
    const uint32_t *source = NULL;
    for (uint32_t vertex = work->count - 1; vertex > 0; vertex--) {
        uint32_t low = vertex % RANGE, semi = parent[vertex];
        if (!source || low == RANGE - 1) {
            sort_range(work, vertex / RANGE, starts, sources + LOOK_AHEAD);
            source = sources + LOOK_AHEAD + starts[RANGE];
        }
        while (source > sources + LOOK_AHEAD + starts[low]) {
            uint32_t from = *--source;
            prefetch_paths(parent, least, source);
            uint32_t candidate = from <= vertex ? from : least_above(parent, least, from, vertex);
            semi = MIN(semi, candidate);
        }
        least[vertex] = semi;
        if (semi != parent[vertex]) {
            bits_set(work->has_semi, vertex);
            work->semis[work->semi_count++] = semi;
        }
    }
    scratch_free(work->scratch, least);
    scratch_free(work->scratch, starts);
    scratch_free(work->scratch, sources);
    scratch_free(work->scratch, work->blocks);
    scratch_free(work->scratch, work->heads);
    return true;
}

/* The last place up to `high` whose vertex is not after `semi`. */
static uint32_t search_chain(const uint32_t *chain, uint32_t high, uint32_t semi)
{
    uint32_t low = 0;
    while (low < high) {
        uint32_t middle = high - (high - low) / 2;
        if (chain[middle] <= semi)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* Replays the search, keeping the dominators of the current vertex in a sorted array. Climbing the tree
 * instead would be quadratic for a long list whose elements are also held from elsewhere. */
static bool find_immediate_dominators(struct work *work)
{
    struct {
        uint32_t place, displaced;
    } *frames, *frame;
    uint32_t *chain;
    if (!ALLOCATE(work, frames, work->count) || !ALLOCATE(work, chain, work->count))
        return false;
    frame = frames;
    for (size_t step = 0, vertex = 1; vertex < work->count; step++) {
        if (!bits_test(work->shape, step)) {
            chain[frame->place] = frame->displaced;
            frame--;
            continue;
        }
        uint32_t place = frame->place;
        if (bits_test(work->has_semi, vertex))
            place = search_chain(chain, place, work->semis[--work->semi_count]);
        work->parent[vertex] = chain[place++];
        frame++;
        frame->place = place;
        frame->displaced = chain[place];
        chain[place] = vertex++;
    }
    scratch_free(work->scratch, frames);
    scratch_free(work->scratch, chain);
    scratch_free(work->scratch, work->semis);
    scratch_free(work->scratch, work->has_semi);
    scratch_free(work->scratch, work->shape);
    return true;
}

static bool number_nodes(struct work *work, struct dominator_tree *tree)
{
    uint32_t *below, *dominator = work->parent;
    *tree = (struct dominator_tree){ work->strong_count, work->count, work->order };
    if (!ALLOCATE(work, below, work->count) || !ALLOCATE(work, tree->extent, work->vertex_count))
        return false;
    for (uint32_t vertex = work->count - 1; vertex > 0; vertex--)
        below[dominator[vertex]] += below[vertex] + 1;
    /* Each entry is last read just before it takes on its new meaning. */
    uint32_t *node = below, *next_child = dominator;
    tree->extent[0] = work->count;
    next_child[0] = 1;
    for (uint32_t vertex = 1; vertex < work->count; vertex++) {
        uint32_t extent = below[vertex] + 1, own = next_child[dominator[vertex]];
        next_child[dominator[vertex]] += extent;
        next_child[vertex] = own + 1;
        node[vertex] = own;
        tree->extent[own] = extent;
    }
    for (uint32_t vertex = 1, spare = work->count; vertex < work->vertex_count; vertex++) {
        if (bits_test(work->seen, vertex))
            work->order[vertex] = node[work->order[vertex]];
        else
            tree->extent[work->order[vertex] = spare++] = 1;
    }
    scratch_free(work->scratch, below);
    scratch_free(work->scratch, dominator);
    scratch_free(work->scratch, work->seen);
    scratch_free(work->scratch, work->range_edges);
    return true;
}

bool dominators_find(struct graph graph, struct scratch *scratch, struct dominator_tree *tree,
                     struct error *err)
{
    struct work work = { scratch,
                         err,
                         graph.vertex_count,
                         graph.first[graph.vertex_count],
                         .range_count = (graph.vertex_count + RANGE - 1) / RANGE,
                         .edges = graph.edges,
                         .order = graph.first };
    return prepare(&work) && search(&work) && reverse_edges(&work) && find_semidominators(&work) &&
           find_immediate_dominators(&work) && number_nodes(&work, tree);
}
