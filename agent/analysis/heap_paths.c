#include "agent/analysis/heap_paths.h"

#include "agent/base/parallel.h"

#include <inttypes.h>

/* A root is marked as coming from itself. */
static inline void discover(struct heap_search *search, heap_node node, heap_node from)
{
    if (node == search->goal) {
        search->met_goal = node != 0;
    } else if (node && !search->from[node]) {
        search->from[node] = from;
        search->queue[search->tail++] = node;
    }
}

static void discover_roots(struct heap_search *search)
{
    VECTOR_FOREACH (id, &search->index->roots) {
        heap_node node = heap_find(search->index, *id);
        discover(search, node, node);
    }
}

bool heap_search_init(struct heap_search *search, const struct heap_index *index, bool weak,
                      struct error *err)
{
    *search = (struct heap_search){ index, weak };
    return (search->from = SCRATCH_ARRAY(index->scratch, heap_node, index->node_count, err)) &&
           (search->queue = SCRATCH_ARRAY(index->scratch, heap_node, index->node_count, err));
}

void heap_search_deinit(struct heap_search *search)
{
    if (!search->index)
        return;
    scratch_free(search->index->scratch, search->from);
    scratch_free(search->index->scratch, search->queue);
    *search = (struct heap_search){ 0 };
}

static inline void follow(void *context, uint64_t id, bool weak)
{
    struct heap_search *search = context;
    if (!weak || search->weak)
        discover(search, heap_find(search->index, id), search->current);
}

static bool expand_next(struct heap_search *search)
{
    if (search->head == search->tail)
        return false;
    search->current = search->queue[search->head++];
    struct snapshot_object object = heap_object(search->index, search->current);
    heap_visit_references(search->index, &object, follow, search);
    return true;
}

const char *heap_root_name(const struct heap_index *index, heap_node node)
{
    const struct map_entry *root = map_find(&index->root_kinds, heap_object(index, node).id);
    return root ? snapshot_root_kind_name(root->number) : NULL;
}

const char *heap_frame_name(const struct model_frame *frame, struct arena *arena)
{
    const struct model_method *method = frame->method;
    const char *file = method->is_native     ? "Native Method"
                       : method->source_file ? method->source_file
                                             : "Unknown Source";
    if (frame->line > 0)
        return arena_format(arena, "%s.%s(%s:%" PRId32 ")", method->class_name, method->name, file,
                            frame->line);
    return arena_format(arena, "%s.%s(%s)", method->class_name, method->name, file);
}

/* The outermost frame is named, as the inner ones are mostly passed the object, or are its own methods. */
static const char *local_name(const struct snapshot *snapshot, uint64_t thread, uint64_t id,
                              struct arena *arena)
{
    const struct snapshot_root *best = NULL;
    VECTOR_FOREACH (root, &snapshot->roots)
        if (root->id == id && root->thread && root->thread->id == thread &&
            (!best || (uintptr_t)root->frame > (uintptr_t)best->frame))
            best = root;
    if (best && best->frame)
        return arena_format(arena, "local in %s", heap_frame_name(best->frame, arena));
    return best ? snapshot_root_kind_name(best->kind) : NULL;
}

static const char *field_name(const struct snapshot_object *object, uint64_t id, struct arena *arena)
{
    struct snapshot_fields fields = snapshot_fields_of(object);
    struct snapshot_value value;
    for (const char *name; (name = snapshot_next_field(&fields, &value));)
        if (value.type == MODEL_TYPE_OBJECT && value.bits == id)
            return object->mirrored && name[0] != '<' ? arena_format(arena, "static %s", name) : name;
    return NULL;
}

const char *heap_reference_name(const struct heap_index *index, heap_node from, heap_node to,
                                struct arena *arena)
{
    const struct snapshot *snapshot = index->snapshot;
    struct snapshot_object object = heap_object(index, from), target = heap_object(index, to);
    for (size_t i = 0; object.class->element_type == MODEL_TYPE_OBJECT && i < object.length; i++)
        if (snapshot_load_id(snapshot, object.data + i * snapshot->id_size) == target.id)
            return arena_format(arena, "[%zu]", i);
    const char *name = object.class->element_type ? NULL : field_name(&object, target.id, arena);
    if (name)
        return name;
    if (target.mirrored == object.class)
        return "<class>";
    if (target.mirrored && target.mirrored->loader == object.id)
        return "<defined class>";
    return object.class->role == SNAPSHOT_THREAD ? local_name(snapshot, object.id, target.id, arena) : NULL;
}

/* The path that ends with a step from `holder`, or at a root if that is the node itself. */
static struct heap_path trace(const struct heap_search *search, heap_node holder, heap_node node,
                              struct arena *arena)
{
    const struct heap_index *index = search->index;
    SCOPED_VECTOR(struct heap_step, steps);
    for (; holder != node; node = holder, holder = search->from[node]) {
        const char *via = heap_reference_name(index, holder, node, arena);
        struct heap_step *last = steps.count ? &VECTOR_LAST(&steps) : NULL;
        if (last && heap_class(index, last->node) == heap_class(index, node) && strcmp(last->via, via) == 0)
            last->repeats++;
        else
            VECTOR_PUSH(&steps, (struct heap_step){ node, via, 1 });
    }
    VECTOR_PUSH(&steps, (struct heap_step){ node, heap_root_name(index, node), 1 });
    struct heap_path path = { ARENA_ARRAY(arena, struct heap_step, steps.count) };
    while (steps.count)
        path.steps[path.count++] = VECTOR_POP(&steps);
    return path;
}

const char *heap_step_name(const struct heap_step *step, bool is_first, struct arena *arena)
{
    if (step->repeats > 1)
        return arena_format(arena, "%s, %" PRIu32 " times ->", step->via, step->repeats);
    return arena_format(arena, is_first ? "root (%s):" : "%s ->", step->via);
}

static bool can_reach(const struct heap_search *search, heap_node node)
{
    return search->weak ? heap_is_reachable(search->index, node) : heap_is_strong(search->index, node);
}

struct heap_path heap_shortest_path(struct heap_search *search, heap_node node, struct arena *arena)
{
    if (!can_reach(search, node))
        return (struct heap_path){ 0 };
    if (search->tail == 0)
        discover_roots(search);
    while (!search->from[node] && expand_next(search))
        ;
    return trace(search, search->from[node], node, arena);
}

struct heap_path heap_next_path(struct heap_search *search, heap_node node, struct arena *arena)
{
    search->met_goal = false;
    if (!search->goal) {
        search->current = search->goal = node;
        discover_roots(search);
    }
    while (!search->met_goal)
        if (!can_reach(search, node) || !expand_next(search))
            return (struct heap_path){ 0 };
    return trace(search, search->current, node, arena);
}

struct referrer_scan {
    const struct heap_index *index;
    uint64_t id;
    heap_nodes found[PARALLEL_MAX_WORKERS];
};

struct match {
    uint64_t id;
    bool found;
};

static inline void match_id(void *context, uint64_t id, bool weak UNUSED)
{
    struct match *match = context;
    match->found |= id == match->id;
}

static void scan_part(void *context, size_t part, unsigned worker)
{
    struct referrer_scan *self = context;
    struct snapshot_scan scan = snapshot_scan_part(self->index->snapshot, part);
    for (const struct snapshot_object *object; (object = snapshot_next(&scan));) {
        struct match match = { self->id };
        heap_visit_references(self->index, object, match_id, &match);
        if (match.found)
            VECTOR_PUSH(&self->found[worker], heap_find(self->index, object->id));
    }
}

void heap_referrers(const struct heap_index *index, heap_node node, heap_nodes *referrers)
{
    struct referrer_scan scan = { index, heap_object(index, node).id };
    parallel_for(index->snapshot->parts.count, scan_part, &scan);
    for (size_t worker = 0; worker < PARALLEL_MAX_WORKERS; worker++) {
        VECTOR_FOREACH (found, &scan.found[worker])
            VECTOR_PUSH(referrers, *found);
        VECTOR_DEINIT(&scan.found[worker]);
    }
}
