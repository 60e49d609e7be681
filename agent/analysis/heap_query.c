#include "agent/analysis/heap_query.h"

#include "agent/analysis/heap_values.h"

#include <fnmatch.h>

struct snapshot_value heap_path_value(const struct heap_index *index, heap_node node, const char *path)
{
    while (node) {
        char name[256];
        size_t length = strcspn(path, ".");
        if (length >= sizeof name)
            break;
        *(char *)mempcpy(name, path, length) = '\0';
        struct snapshot_object object = heap_object(index, node);
        struct snapshot_value value = { 0 };
        if (strcmp(name, "this") == 0)
            value = (struct snapshot_value){ MODEL_TYPE_OBJECT, object.id };
        else if (!object.class->element_type)
            value = snapshot_field_value(&object, name);
        else if (strcmp(name, "length") == 0)
            value = (struct snapshot_value){ MODEL_TYPE_LONG, object.length };
        if (!path[length])
            return value;
        node = heap_value_node(index, value);
        path += length + 1;
    }
    return (struct snapshot_value){ 0 };
}

bool heap_resolve(const struct heap_index *index, const char *spec, heap_node *node, struct error *err)
{
    if (strncasecmp(spec, "0x", 2) == 0) {
        char *end;
        *node = heap_find(index, strtoull(spec, &end, 16));
        return (*node && !*end) || error_set(err, "no object has the id %s", spec);
    }
    AUTO_FREE char *name = must_strdup(spec);
    const struct snapshot_class *class;
    while (!(class = snapshot_find_class(index->snapshot, name))) {
        char *dot = strrchr(name, '.');
        if (!dot)
            return error_set(err, "'%s' is neither an id such as 0x7f3a10, nor a class or static field",
                             spec);
        *dot = '\0';
    }
    const char *path = spec + strlen(name);
    *node = heap_find(index, class->id);
    if (*path)
        *node = heap_value_node(index, heap_path_value(index, *node, path + 1));
    return *node || error_set(err, "%s leads to no object; `show` lists the fields of %s", spec, name);
}

static bool parse_number(const char *text, long double *number)
{
    char *end;
    *number = strtold(text, &end);
    return end != text && !*end;
}

bool heap_condition_parse(struct heap_condition *condition, const char *text, struct error *err)
{
    static const char *const relations[] = { "!=", "<=", ">=", "=", "<", ">", "~" };
    size_t length = strcspn(text, "!<>=~");
    for (size_t i = 0; i < COUNT_OF(relations) && length > 0 && length < sizeof condition->path; i++) {
        if (strncmp(text + length, relations[i], strlen(relations[i])) == 0) {
            *condition = (struct heap_condition){ "", relations[i], text + length + strlen(relations[i]) };
            memcpy(condition->path, text, length);
            condition->is_number = parse_number(condition->operand, &condition->number);
            return condition->is_number || !strchr("<>", *relations[i]) ||
                   error_set(err, "'%s' needs a number after %s", text, relations[i]);
        }
    }
    return error_set(err, "'%s' is no condition such as name=Bob, size>100 or url~http", text);
}

static bool holds(const struct heap_index *index, heap_node node, const struct heap_condition *condition,
                  struct arena *arena)
{
    struct snapshot_value field = heap_path_value(index, node, condition->path);
    const char *text = heap_value_text(index, field, SIZE_MAX, arena);
    const char *relation = condition->relation;
    if (!text)
        return false;
    if (*relation == '~')
        return strstr(text, condition->operand);
    long double value, bound = condition->number;
    bool are_numbers = condition->is_number && parse_number(text, &value);
    if (*relation == '=' || *relation == '!') {
        /* The number 7 is also 7.0, but the string "007" is not "7". */
        bool equal = strcmp(text, condition->operand) == 0 ||
                     (are_numbers && value == bound &&
                      !heap_chars(index, heap_value_node(index, field), &(struct heap_chars){ 0 }));
        return equal == (*relation == '=');
    }
    if (!are_numbers)
        return false;
    return value == bound ? relation[1] == '=' : *relation == '<' ? value < bound : value > bound;
}

static bool class_matches(const struct heap_query *query, const struct snapshot_class *class)
{
    for (; class; class = query->subclasses ? class->super : NULL)
        if (strcmp(query->class_pattern, class->name) == 0 ||
            fnmatch(query->class_pattern, class->name, 0) == 0)
            return true;
    return false;
}

static bool class_has_path(const struct snapshot_class *class, const char *path)
{
    AUTO_FREE char *name = must_strndup(path, strcspn(path, "."));
    for (const struct snapshot_shape *shape = &class->shape; shape; shape = shape->super)
        for (uint32_t i = 0; i < shape->field_count; i++)
            if (strcmp(shape->fields[i].name, name) == 0)
                return true;
    return strcmp(name, "this") == 0 || (class->element_type && strcmp(name, "length") == 0);
}

static bool check_path(const struct heap_index *index, const struct heap_query *query, const bool *wanted,
                       const char *path, struct error *err)
{
    VECTOR_FOREACH (class, &index->snapshot->classes)
        if (wanted[(*class)->number] && class_has_path(*class, path))
            return true;
    return error_set(err, "%s has no field '%.*s'", query->class_pattern, (int)strcspn(path, "."), path);
}

bool heap_query_run(const struct heap_index *index, const struct heap_query *query, struct ranking *matches,
                    struct error *err)
{
    AUTO_FREE bool *wanted = must_alloc(index->snapshot->classes.count, sizeof *wanted);
    size_t class_count = 0;
    VECTOR_FOREACH (class, &index->snapshot->classes)
        class_count += wanted[(*class)->number] = class_matches(query, *class);
    if (!class_count)
        return error_set(err, "no class matches '%s'; give its whole name, or a pattern such as '*.HashMap'",
                         query->class_pattern);
    VECTOR_FOREACH (condition, &query->conditions)
        if (!check_path(index, query, wanted, condition->path, err))
            return false;
    VECTOR_FOREACH (field, &query->fields)
        if (!check_path(index, query, wanted, *field, err))
            return false;
    SCOPED_ARENA(arena);
    for (heap_node node = 1; node < (query->live_only ? index->tree.reachable_count : index->node_count);
         node++) {
        bool match = wanted[heap_class(index, node)->number];
        VECTOR_FOREACH (condition, &query->conditions)
            match = match && holds(index, node, condition, &arena);
        if (match)
            ranking_offer(matches, heap_retained(index, node), node);
        if (arena.used > MIB)
            arena_deinit(&arena);
    }
    ranking_finish(matches);
    return true;
}
