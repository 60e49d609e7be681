#include "agent/analysis/heap_index.h"

#include "agent/base/parallel.h"

#include <stdatomic.h>

static const char *const permanent_loaders[] = {
    "jdk.internal.loader.ClassLoaders$AppClassLoader",
    "jdk.internal.loader.ClassLoaders$PlatformClassLoader",
    "sun.misc.Launcher$AppClassLoader",
    "sun.misc.Launcher$ExtClassLoader",
};

struct build {
    struct heap_index *index;
    struct graph graph;
    atomic_uint_least64_t dangling;
};

static uint32_t vertex_of(const struct heap_index *index, uint64_t id)
{
    return id ? numbering_find(&index->numbering, &(struct numbering_hint){ 0 }, id) : 0;
}

static void add_root(struct heap_index *index, uint64_t id, enum model_root_kind kind)
{
    if (map_find(&index->root_kinds, id))
        return;
    map_insert(&index->root_kinds, id)->number = kind;
    VECTOR_PUSH(&index->roots, id);
}

static bool is_permanent_loader(const struct snapshot_class *class)
{
    for (size_t i = 0; i < COUNT_OF(permanent_loaders); i++)
        if (strcmp(class->name, permanent_loaders[i]) == 0)
            return true;
    return false;
}

static void hold(struct heap_index *index, uint64_t holder, uint64_t id)
{
    struct map_entry *entry = map_insert(&index->held, holder);
    if (!entry->pointer)
        entry->pointer = NEW(heap_ids);
    VECTOR_PUSH((heap_ids *)entry->pointer, id);
}

static void find_roots(struct heap_index *index)
{
    const struct snapshot *snapshot = index->snapshot;
    const struct map *holders = &index->numbering.holders;
    VECTOR_FOREACH (each, &snapshot->classes) {
        const struct snapshot_class *class = *each, *loader = map_get(holders, class->loader);
        if (!vertex_of(index, class->id))
            continue;
        if (!loader || is_permanent_loader(loader)) {
            add_root(index, class->id, MODEL_ROOT_SYSTEM_CLASS);
        } else {
            index->class_edges[class->number] = class->id;
            hold(index, class->loader, class->id);
        }
    }
    VECTOR_FOREACH (root, &snapshot->roots) {
        if (!vertex_of(index, root->id))
            index->dangling_roots++;
        else if (root->thread && map_find(holders, root->thread->id))
            hold(index, root->thread->id, root->id);
        else
            add_root(index, root->id, root->kind);
    }
}

static inline void count_edge(void *context, uint64_t id, bool weak UNUSED)
{
    *(uint32_t *)context += id != 0;
}

static void count_part(void *context, size_t part, unsigned worker UNUSED)
{
    struct build *build = context;
    const struct heap_index *index = build->index;
    struct snapshot_scan scan = snapshot_scan_part(index->snapshot, part);
    struct numbering_hint hint = { 0 };
    for (const struct snapshot_object *object; (object = snapshot_next(&scan));) {
        uint32_t count = 0;
        heap_visit_references(index, object, count_edge, &count);
        if (count)
            build->graph.first[numbering_find(&index->numbering, &hint, object->id)] = count;
    }
}

enum { PENDING_EDGES = 64 };

/* Targets are numbered in batches, so that their cache misses overlap. */
struct edge_writer {
    const struct numbering *numbering;
    struct numbering_hint hint;
    uint32_t *next;
    uint64_t dangling;
    size_t count;
    struct pending_edge {
        uint64_t id;
        const struct numbering_page *page;
        uint32_t *place;
    } pending[PENDING_EDGES];
};

static void flush_edges(struct edge_writer *writer)
{
    for (const struct pending_edge *edge = writer->pending; edge < writer->pending + writer->count; edge++) {
        uint32_t target = numbering_find_in(writer->numbering, edge->page, edge->id);
        writer->dangling += !target;
        *edge->place |= target;
    }
    writer->count = 0;
}

ALWAYS_INLINE void write_edge(void *context, uint64_t id, bool weak)
{
    struct edge_writer *writer = context;
    if (!id)
        return;
    const struct numbering_page *page = numbering_page_of(writer->numbering, &writer->hint, id);
    if (page) {
        __builtin_prefetch(&page->words[numbering_word_of(writer->numbering, id)]);
        __builtin_prefetch(&page->before[numbering_word_of(writer->numbering, id)]);
    }
    *writer->next = weak ? GRAPH_WEAK : 0;
    writer->pending[writer->count++] = (struct pending_edge){ id, page, writer->next++ };
    if (writer->count == PENDING_EDGES)
        flush_edges(writer);
}

static void link_part(void *context, size_t part, unsigned worker UNUSED)
{
    struct build *build = context;
    const struct heap_index *index = build->index;
    struct snapshot_scan scan = snapshot_scan_part(index->snapshot, part);
    struct edge_writer writer = { &index->numbering };
    struct numbering_hint hint = { 0 };
    for (const struct snapshot_object *object; (object = snapshot_next(&scan));) {
        writer.next =
            build->graph.edges + build->graph.first[numbering_find(&index->numbering, &hint, object->id)];
        heap_visit_references(index, object, write_edge, &writer);
    }
    flush_edges(&writer);
    build->dangling += writer.dangling;
}

static bool count_edges(struct build *build, struct error *err)
{
    struct heap_index *index = build->index;
    uint32_t *first = SCRATCH_ARRAY(index->scratch, uint32_t, index->node_count + 1, err);
    if (!first)
        return false;
    build->graph = (struct graph){ index->node_count, first };
    first[0] = index->roots.count;
    parallel_for(index->snapshot->parts.count, count_part, build);
    uint64_t total = 0;
    for (uint32_t vertex = 0; vertex <= index->node_count; vertex++) {
        uint32_t count = first[vertex];
        first[vertex] = total;
        total += count;
    }
    index->reference_count = total - index->roots.count;
    return total <= UINT32_MAX || error_set(err, "it has more references than the limit of %u", UINT32_MAX);
}

static bool write_edges(struct build *build, struct error *err)
{
    struct heap_index *index = build->index;
    build->graph.edges = SCRATCH_ARRAY(index->scratch, uint32_t, build->graph.first[index->node_count], err);
    if (!build->graph.edges)
        return false;
    for (size_t i = 0; i < index->roots.count; i++)
        build->graph.edges[i] = vertex_of(index, index->roots.items[i]);
    parallel_for(index->snapshot->parts.count, link_part, build);
    index->dangling_references = build->dangling;
    return true;
}

static void place_part(void *context, size_t part, unsigned worker UNUSED)
{
    struct heap_index *index = context;
    struct snapshot_scan scan = snapshot_scan_part(index->snapshot, part);
    struct numbering_hint hint = { 0 };
    for (const struct snapshot_object *object; (object = snapshot_next(&scan));) {
        heap_node node = index->tree.node_of_vertex[numbering_find(&index->numbering, &hint, object->id)];
        index->places[node] = (uint64_t)object->class->number << SNAPSHOT_LOCATOR_BITS | object->locator;
        index->size_before[node + 1] = snapshot_size_of(index->snapshot, object) / HEAP_SIZE_UNIT;
    }
}

static bool place_nodes(struct heap_index *index, struct error *err)
{
    if (!(index->places = SCRATCH_ARRAY(index->scratch, uint64_t, index->node_count, err)) ||
        !(index->size_before = SCRATCH_ARRAY(index->scratch, uint32_t, index->node_count + 1, err)))
        return false;
    parallel_for(index->snapshot->parts.count, place_part, index);
    uint32_t total = 0, *sizes = index->size_before;
    for (heap_node node = 1; node <= index->node_count; node++) {
        if (UNLIKELY(__builtin_add_overflow(total, sizes[node], &total)))
            VECTOR_PUSH(&index->carries, node);
        sizes[node] = total;
    }
    return true;
}

static bool advance(void (*progress)(unsigned done, unsigned total), unsigned percent)
{
    if (progress)
        progress(percent, 100);
    return true;
}

bool heap_index_init(struct heap_index *index, const struct snapshot *snapshot, struct scratch *scratch,
                     void (*progress)(unsigned done, unsigned total), struct error *err)
{
    *index = (struct heap_index){ snapshot, scratch, .node_count = snapshot->object_count + 1 };
    if (snapshot->object_count >= GRAPH_MAX_VERTICES)
        return error_set(err, "it has more objects than the limit of %d", GRAPH_MAX_VERTICES - 1);
    index->class_edges = must_alloc(snapshot->classes.count, sizeof *index->class_edges);
    index->collection_kinds = must_alloc(snapshot->classes.count, sizeof *index->collection_kinds);
    if (!advance(progress, 10) || !numbering_init(&index->numbering, snapshot, err))
        return false;
    find_roots(index);
    struct build build = { index };
    return advance(progress, 20) && count_edges(&build, err) && advance(progress, 30) &&
           write_edges(&build, err) && advance(progress, 45) &&
           dominators_find(build.graph, scratch, &index->tree, err) && advance(progress, 85) &&
           place_nodes(index, err);
}

void heap_index_deinit(struct heap_index *index)
{
    MAP_FOREACH (entry, &index->held) {
        VECTOR_DEINIT((heap_ids *)entry->pointer);
        free(entry->pointer);
    }
    map_deinit(&index->held);
    map_deinit(&index->root_kinds);
    numbering_deinit(&index->numbering);
    VECTOR_DEINIT(&index->roots);
    VECTOR_DEINIT(&index->carries);
    free(index->class_edges);
    free(index->collection_kinds);
    *index = (struct heap_index){ 0 };
}

struct snapshot_object heap_object(const struct heap_index *index, heap_node node)
{
    const struct snapshot *snapshot = index->snapshot;
    uint64_t locator = index->places[node] & (((uint64_t)1 << SNAPSHOT_LOCATOR_BITS) - 1);
    struct snapshot_object object;
    snapshot->read(snapshot, &(struct snapshot_part){ locator, snapshot->data_size }, &object, 1);
    return object;
}

heap_node heap_dominator(const struct heap_index *index, heap_node node)
{
    heap_node above = node && heap_is_reachable(index, node) ? node - 1 : 0;
    while (above && heap_end(index, above) <= node)
        above--;
    return above;
}
