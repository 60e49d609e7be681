#include "agent/analysis/dominators.h"
#include "tests/unit/unit.h"

#include <stdio.h>

struct edge {
    uint32_t from, to;
    bool weak;
};

typedef VECTOR(struct edge) edge_list;

static struct scratch new_scratch(uint64_t budget)
{
    return (struct scratch){ P_tmpdir, budget };
}

static struct dominator_tree solve(const edge_list *edges, uint32_t count, struct scratch *scratch)
{
    struct error err;
    struct graph graph = { count, SCRATCH_ARRAY(scratch, uint32_t, count + 1, &err),
                           SCRATCH_ARRAY(scratch, uint32_t, edges->count, &err) };
    VECTOR_FOREACH (edge, edges)
        graph.first[edge->from]++;
    for (uint32_t vertex = 1; vertex <= count; vertex++)
        graph.first[vertex] += graph.first[vertex - 1];
    for (size_t i = edges->count; i-- > 0;)
        graph.edges[--graph.first[edges->items[i].from]] =
            edges->items[i].to | (edges->items[i].weak ? GRAPH_WEAK : 0);
    struct dominator_tree tree;
    assert_true(dominators_find(graph, scratch, &tree, &err));
    return tree;
}

static bool dominates(const struct dominator_tree *tree, uint32_t vertex, uint32_t other)
{
    uint32_t node = tree->node_of_vertex[vertex], below = tree->node_of_vertex[other];
    return node <= below && below < node + tree->extent[node];
}

/* What the root reaches without `removed`, found by sweeping until nothing changes. */
static bool *reach(const edge_list *edges, uint32_t count, uint32_t removed, bool weak_too)
{
    bool *reached = must_alloc(count, sizeof *reached);
    reached[0] = true;
    for (bool grew = true; grew;) {
        grew = false;
        VECTOR_FOREACH (edge, edges)
            if (reached[edge->from] && !reached[edge->to] && edge->to != removed && (weak_too || !edge->weak))
                grew = reached[edge->to] = true;
    }
    return reached;
}

/* The definition: a vertex dominates what cannot be reached without it. Tries every `stride`th vertex. */
static void check_against_definition(const edge_list *edges, uint32_t count, uint32_t stride, uint64_t budget)
{
    struct scratch scratch = new_scratch(budget);
    struct dominator_tree tree = solve(edges, count, &scratch);
    AUTO_FREE bool *strong = reach(edges, count, 0, false), *reached = reach(edges, count, 0, true);
    AUTO_FREE edge_list plain = { 0 };
    VECTOR_FOREACH (edge, edges)
        if (reached[edge->from] && (strong[edge->to] ? strong[edge->from] && !edge->weak : true))
            VECTOR_PUSH(&plain, (struct edge){ edge->weak ? 0 : edge->from, edge->to });
    for (uint32_t vertex = 1; vertex < count; vertex += stride) {
        assert_int_equal(tree.node_of_vertex[vertex] < tree.strong_count, strong[vertex]);
        assert_int_equal(tree.node_of_vertex[vertex] < tree.reachable_count, reached[vertex]);
        AUTO_FREE bool *without = reach(&plain, count, vertex, false);
        for (uint32_t other = 1; other < count; other++)
            if (dominates(&tree, vertex, other) != (other == vertex || (reached[other] && !without[other])))
                fail_msg("wrong about %u dominating %u, of %u vertices", vertex, other, count);
    }
    assert_int_equal(scratch.spilled > 0, budget == 0);
    scratch_deinit(&scratch);
}

/* Short edges make deep trees, and long ones flat trees. */
static edge_list random_edges(uint32_t count, size_t edge_count, uint32_t span, unsigned weak_percent)
{
    edge_list edges = { 0 };
    for (long roots = 1 + lrand48() % 3; roots > 0; roots--)
        VECTOR_PUSH(&edges, (struct edge){ 0, 1 + lrand48() % (count - 1) });
    while (edges.count < edge_count) {
        uint32_t from = 1 + lrand48() % (count - 1);
        uint32_t to = (from + count * span - span / 3 + lrand48() % span) % count;
        VECTOR_PUSH(&edges, (struct edge){ from, to, lrand48() % 100 < weak_percent });
    }
    return edges;
}

TEST(random_graphs_agree_with_the_definition)
{
    for (long seed = 0; seed < 1500; seed++) {
        srand48(seed);
        uint32_t count = 2 + lrand48() % 90;
        AUTO_FREE edge_list edges =
            random_edges(count, count + lrand48() % (3 * count), seed % 2 ? 7 : count, seed % 3 * 10);
        check_against_definition(&edges, count, 1, UINT64_MAX);
    }
}

TEST(a_graph_of_several_ranges_agrees_also_when_spilled)
{
    enum { COUNT = 200000 };
    srand48(1);
    AUTO_FREE edge_list edges = { 0 };
    for (uint32_t vertex = 1; vertex < COUNT; vertex++) {
        VECTOR_PUSH(&edges, (struct edge){ vertex - 1 - lrand48() % MIN(vertex, 4), vertex });
        VECTOR_PUSH(&edges, (struct edge){ vertex, lrand48() % 50 ? lrand48() % vertex
                                                                  : MIN(vertex + 90, COUNT - 1) });
    }
    check_against_definition(&edges, COUNT, 4999, UINT64_MAX);
    check_against_definition(&edges, COUNT, 50021, 0);
}

/* A list whose elements an array holds too. Climbing the tree for each would take 10^11 steps. */
TEST(a_long_list_of_shared_elements_takes_neither_stack_nor_quadratic_time)
{
    enum { LENGTH = 500000, ARRAY = 2 * LENGTH + 1 };
    AUTO_FREE edge_list edges = { 0 };
    for (uint32_t link = 1; link <= LENGTH; link++) {
        VECTOR_PUSH(&edges, (struct edge){ link - 1, link });
        VECTOR_PUSH(&edges, (struct edge){ link, LENGTH + link });
        VECTOR_PUSH(&edges, (struct edge){ ARRAY, LENGTH + link });
    }
    VECTOR_PUSH(&edges, (struct edge){ 0, ARRAY });
    struct scratch scratch = new_scratch(UINT64_MAX);
    struct dominator_tree tree = solve(&edges, ARRAY + 1, &scratch);
    assert_int_equal(tree.extent[tree.node_of_vertex[1]], LENGTH);
    assert_int_equal(tree.extent[tree.node_of_vertex[ARRAY]], 1);
    scratch_deinit(&scratch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_graphs_agree_with_the_definition),
        cmocka_unit_test(a_graph_of_several_ranges_agrees_also_when_spilled),
        cmocka_unit_test(a_long_list_of_shared_elements_takes_neither_stack_nor_quadratic_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
