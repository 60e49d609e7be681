#include "agent/analysis/profile.h"

static uint32_t intern_name(struct profile *profile, const char *name)
{
    uint64_t key = hash_bytes(name, strlen(name));
    for (const struct map_entry *entry; (entry = map_find(&profile->name_by_hash, key)); key++)
        if (strcmp(profile->names.items[entry->number], name) == 0)
            return entry->number;
    map_insert(&profile->name_by_hash, key)->number = profile->names.count;
    VECTOR_PUSH(&profile->names, arena_strdup(&profile->arena, name));
    return profile->names.count - 1;
}

/* Name 0 is the root's, so it also means "not yet named". */
static uint32_t method_name(struct profile *profile, const struct model_method *method)
{
    struct map_entry *entry = map_insert(&profile->name_by_method, (uintptr_t)method);
    if (!entry->number) {
        AUTO_FREE char *name = must_format("%s.%s", method->class_name ?: "?", method->name ?: "?");
        entry->number = intern_name(profile, name);
    }
    return entry->number;
}

static uint32_t child(struct profile *profile, uint32_t parent, uint32_t name)
{
    struct map_entry *entry = map_insert(&profile->children, (uint64_t)parent << 32 | name);
    if (entry->number == PROFILE_ROOT) {
        entry->number = profile->nodes.count;
        VECTOR_PUSH(&profile->nodes, (struct profile_node){ name, parent });
    }
    return entry->number;
}

void profile_init(struct profile *profile, bool is_wall)
{
    *profile = (struct profile){ .is_wall = is_wall };
    VECTOR_PUSH(&profile->nodes, (struct profile_node){ intern_name(profile, "all"), PROFILE_ROOT });
}

void profile_deinit(struct profile *profile)
{
    VECTOR_DEINIT(&profile->names);
    VECTOR_DEINIT(&profile->nodes);
    map_deinit(&profile->name_by_method);
    map_deinit(&profile->name_by_hash);
    map_deinit(&profile->children);
    arena_deinit(&profile->arena);
}

uint32_t profile_add_label(struct profile *profile, uint32_t parent, const char *label)
{
    AUTO_FREE char *name = must_format("[%s]", label);
    return child(profile, parent, intern_name(profile, name));
}

uint32_t profile_add_frames(struct profile *profile, uint32_t parent, const struct model_frame *frames,
                            size_t count)
{
    while (count--)
        parent = child(profile, parent, method_name(profile, frames[count].method));
    return parent;
}

void profile_count(struct profile *profile, uint32_t node)
{
    profile->nodes.items[node].samples++;
    profile->samples++;
}

static int hotter_first(const void *left, const void *right)
{
    const struct hot_method *a = left, *b = right;
    if (a->self != b->self)
        return a->self > b->self ? -1 : 1;
    if (a->total != b->total)
        return a->total > b->total ? -1 : 1;
    return strcmp(a->name, b->name);
}

struct hot_methods profile_hot_methods(struct arena *arena, const struct profile *profile, size_t limit)
{
    const struct profile_node *nodes = profile->nodes.items;
    AUTO_FREE struct hot_method *methods = must_alloc(profile->names.count, sizeof *methods);
    AUTO_FREE uint32_t *counted_for = must_alloc(profile->names.count, sizeof *counted_for);
    for (size_t i = 0; i < profile->names.count; i++)
        methods[i].name = profile->names.items[i];
    for (uint32_t leaf = PROFILE_ROOT + 1; leaf < profile->nodes.count; leaf++) {
        methods[nodes[leaf].name].self += nodes[leaf].samples;
        for (uint32_t at = leaf; at != PROFILE_ROOT && nodes[leaf].samples; at = nodes[at].parent) {
            if (counted_for[nodes[at].name] != leaf)
                methods[nodes[at].name].total += nodes[leaf].samples;
            counted_for[nodes[at].name] = leaf;
        }
    }
    qsort(methods, profile->names.count, sizeof *methods, hotter_first);

    struct hot_methods hot = { 0 };
    while (hot.count < MIN(limit, profile->names.count) && methods[hot.count].total)
        hot.count++;
    hot.items = arena_copy(arena, methods, hot.count * sizeof *methods);
    for (size_t i = 0; i < hot.count; i++)
        hot.items[i].name = arena_strdup(arena, hot.items[i].name);
    return hot;
}
