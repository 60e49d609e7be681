/* The HTML report. Its tables are written here; the script only draws the treemap. */
#include "agent/analysis/heap_members.h"
#include "agent/analysis/heap_values.h"
#include "agent/report/holdings.h"
#include "agent/report/html.h"

#include <inttypes.h>

EMBED_FILE(holdings_style, "agent/report/holdings_page.css");
EMBED_FILE(holdings_script, "agent/report/holdings_page.js");

/* A box has at least one part in SMALLEST_BOX of the heap, which bounds the page's size. */
enum { SMALLEST_BOX = 2000, DEEPEST_BOX = 16 };

struct treemap {
    const struct heap_index *index;
    uint64_t least;
};

static json_t *box(const char *label, uint64_t bytes)
{
    return json_pack("{s:o, s:I}", "label", text_json(label), "bytes", (json_int_t)bytes);
}

/* Children too small for boxes of their own get one for each class. */
static void add_small_children(const struct treemap *map, heap_node node, json_t *boxes)
{
    const struct heap_index *index = map->index;
    SCOPED_ARENA(arena);
    SCOPED_MAP(groups);
    HEAP_CHILDREN (child, index, node) {
        if (heap_retained(index, child) >= map->least)
            continue;
        struct map_entry *entry = map_insert(&groups, heap_class(index, child)->number);
        if (!entry->pointer)
            entry->pointer = ARENA_NEW(&arena, struct heap_group);
        struct heap_group *group = entry->pointer;
        group->objects++;
        group->retained += heap_retained(index, child);
    }
    MAP_FOREACH (entry, &groups) {
        const struct heap_group *group = entry->pointer;
        if ((uint64_t)group->retained >= map->least)
            json_array_append_new(boxes, box(arena_format(&arena, "%" PRId64 " × %s", group->objects,
                                                          index->snapshot->classes.items[entry->key]->name),
                                             group->retained));
    }
}

static json_t *child_boxes(const struct treemap *map, heap_node node, unsigned depth)
{
    const struct heap_index *index = map->index;
    SCOPED_ARENA(arena);
    AUTO_FREE struct heap_members children = { 0 };
    heap_list_children(index, node, map->least, 0, &children, &arena);
    json_t *boxes = json_array();
    VECTOR_FOREACH (child, &children) {
        const char *label = heap_label(index, child->node, &arena);
        json_t *own = box(child->name ? arena_format(&arena, "%s: %s", child->name, label) : label,
                          heap_retained(index, child->node));
        json_object_set_new(own, "id", address_json(heap_object(index, child->node).id));
        if (depth < DEEPEST_BOX)
            json_object_set_new(own, "children", child_boxes(map, child->node, depth + 1));
        json_array_append_new(boxes, own);
    }
    add_small_children(map, node, boxes);
    return boxes;
}

static void write_treemap(FILE *out, const struct heap_index *index)
{
    struct treemap map = { index, heap_retained(index, 0) / SMALLEST_BOX + 1 };
    json_t *heap = box("reachable heap", heap_retained(index, 0));
    json_object_set_new(heap, "children", child_boxes(&map, 0, 1));
    fputs("<p>Each box is what an object retains. Click one to look inside it.</p>\n"
          "<div id=\"trail\"></div>\n<div id=\"treemap\"></div>\n",
          out);
    html_write_data(out, "boxes", heap);
}

static const char *const chapters[] = { "Leak suspects", "Treemap", "Largest objects", "Classes",
                                        "Waste",         "Threads", "Summary" };

static void next_chapter(FILE *out, size_t *chapter)
{
    fprintf(out, "<h2 id=\"chapter-%zu\">%s</h2>\n", *chapter, chapters[*chapter]);
    ++*chapter;
}

static void write_top(FILE *out, const struct heap_origin *origin)
{
    html_begin(out, origin->name, holdings_style);
    fputs("<h1>Heap of ", out);
    html_write_text(out, origin->name);
    fputs("</h1>\n<nav>", out);
    for (size_t i = 0; i < COUNT_OF(chapters); i++)
        fprintf(out, "<a href=\"#chapter-%zu\">%s</a>", i, chapters[i]);
    fputs("</nav>\n", out);
    if (origin->partial)
        fputs(
            "<p class=\"warning\">Partial: the source is incomplete, so every figure is a lower bound.</p>\n",
            out);
}

bool holdings_page(const struct holdings *report, const struct heap_origin *origin, struct error *err)
{
    const struct heap_index *index = report->index;
    FILE *out = report->sheet->out;
    size_t chapter = 0;
    write_top(out, origin);
    next_chapter(out, &chapter);
    if (!holdings_leaks(report, err))
        return false;
    next_chapter(out, &chapter);
    write_treemap(out, index);
    next_chapter(out, &chapter);
    holdings_top(report, 0, 3);
    next_chapter(out, &chapter);
    SCOPED_ARENA(arena);
    AUTO_FREE heap_groups classes = { 0 };
    heap_group_range(index, 0, index->node_count, HEAP_BY_CLASS, &classes, &arena);
    holdings_histogram(report, &classes, HEAP_MOST_SHALLOW);
    next_chapter(out, &chapter);
    if (!holdings_waste(report, err))
        return false;
    next_chapter(out, &chapter);
    holdings_threads(report);
    next_chapter(out, &chapter);
    holdings_summary(&(struct holdings){ report->sheet, index }, origin);
    html_end(out, holdings_script);
    return true;
}
