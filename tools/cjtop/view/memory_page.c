#include "agent/base/units.h"
#include "tools/cjtop/view/pages.h"

#include <ctype.h>
#include <inttypes.h>

enum { MAX_MAP_ROWS = 8, SPACE_MAP_ROWS = 2 };

static void add_configuration(struct page *page, const struct picture *picture)
{
    static const char *const names[] = {
        "InitialHeapSize",  "MaxHeapSize",          "NewSize",          "MaxNewSize",       "NewRatio",
        "SurvivorRatio",    "MaxTenuringThreshold", "MinHeapFreeRatio", "MaxHeapFreeRatio", "MetaspaceSize",
        "MaxMetaspaceSize", "G1HeapRegionSize",
    };
    enum { NAME_WIDTH = 21, VALUE_WIDTH = 12 };
    page_add_heading(page, arena_format(&page->arena, "Configuration: %s collector",
                                        model_collector_name(picture->sample->heap.collector)));
    if (!page_expects(page, picture->settings))
        return;
    const char *line = "";
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!model_flags_find(&picture->settings->flags, names[i]))
            continue;
        int64_t value = model_flags_number(&picture->settings->flags, names[i]);
        bool is_size = strstr(names[i], "Size");
        if (is_size && !value)
            continue;
        if (*line && (int)strlen(line) + NAME_WIDTH + VALUE_WIDTH > COLS) {
            page_add(page, STYLE_PLAIN, "%s", line);
            line = "";
        }
        line = arena_format(&page->arena, "%s%-*s%-*s", line, NAME_WIDTH, names[i], VALUE_WIDTH,
                            value < 0 ? "unlimited"
                            : is_size ? BYTES_TEXT(value)
                                      : NUMBER_TEXT(value, 0));
    }
    page_add(page, STYLE_PLAIN, "%s", line);
}

static void add_spaces(struct page *page, const struct model_heap *heap)
{
    page_add_heading(page, "Space         Used  Size   Max Regions");
    for (int kind = 0; kind < MODEL_SPACE_KINDS; kind++) {
        const struct model_space *space = &heap->spaces[kind];
        if (space->present)
            page_add(page, STYLE_PLAIN, "%-12s %5s %5s %5s %7s", model_space_name(kind),
                     BYTES_TEXT(space->used), BYTES_TEXT(space->capacity), BYTES_TEXT(space->max_capacity),
                     NUMBER_TEXT(space->regions, 0));
    }
}

static char letter_of(const char *kind)
{
    return strcmp(kind, "from") == 0 || strcmp(kind, "to") == 0 ? 'S' : (char)toupper((unsigned char)*kind);
}

/* One letter for each `step` bytes of the regions laid end to end, telling what lies at their start. */
static char *map_letters(struct arena *arena, const struct model_heap *heap, uint64_t step, size_t count)
{
    char *letters = arena_alloc(arena, count + 1);
    uint64_t offset = 0;
    const struct model_region *region = heap->regions, *end = region + heap->region_count;
    for (size_t i = 0; i < count; i++, offset += step) {
        for (; region < end && offset >= region->end - region->start; region++)
            offset -= region->end - region->start;
        if (region == end)
            break;
        bool is_used = region->top > region->start + (heap->region_size > 0 ? 0 : offset);
        letters[i] = is_used ? letter_of(region->kind) : '.';
    }
    return letters;
}

static void add_map(struct page *page, const struct sample *sample)
{
    const struct model_heap *heap = &sample->heap;
    uint64_t total = 0;
    for (size_t i = 0; i < heap->region_count; i++)
        total += heap->regions[i].end - heap->regions[i].start;
    if (!total) {
        page_add_heading(page, "Map");
        page_add_wrapped(page, STYLE_DIM, 0,
                         sample->memory_refusal ? "The map needs the right to read the JVM's memory."
                                                : "This collector's regions cannot be read.");
        return;
    }
    size_t count = (size_t)COLS * (heap->region_size > 0 ? MAX_MAP_ROWS : SPACE_MAP_ROWS);
    uint64_t unit = heap->region_size > 0 ? heap->region_size : KIB;
    uint64_t step = MAX(howmany(howmany(total, unit), count), 1) * unit;
    page_add_heading(page,
                     arena_format(&page->arena, "Map, %s a letter: Eden, Survivor, Old, %s. free",
                                  BYTES_TEXT(step), heap->region_size > 0 ? "Humongous, Archive, " : ""));
    for (const char *letters = map_letters(&page->arena, heap, step, count); *letters;
         letters += strnlen(letters, COLS))
        page_add(page, STYLE_PLAIN, "%.*s", COLS, letters)->is_map = true;
}

static void add_strings(struct page *page, const struct strings *strings)
{
    page_add_heading(page, "StringTable");
    if (!page_expects(page, strings))
        return;
    const struct model_string_table *table = &strings->table;
    page_add_wrapped(
        page, STYLE_PLAIN, 0,
        arena_format(
            &page->arena, "%s interned strings occupy %s, in %s buckets of %s on average and %s at most.",
            NUMBER_TEXT(table->literals, 0), BYTES_TEXT(table->literal_bytes), NUMBER_TEXT(table->buckets, 0),
            NUMBER_TEXT(table->buckets > 0 ? (double)table->entries / table->buckets : -1, 2),
            NUMBER_TEXT(table->largest_bucket, 0)));
}

static const char *growth_text(struct arena *arena, const struct class_growth *growth)
{
    if (!growth->instances && !growth->bytes)
        return arena_format(arena, " %9s %7s", "", "");
    return arena_format(
        arena, " %+9" PRId64 " %7s", growth->instances,
        arena_format(arena, "%c%s", growth->bytes < 0 ? '-' : '+', BYTES_TEXT(llabs(growth->bytes))));
}

static void add_census(struct page *page, const struct census *census)
{
    if (!census || census->part.failure) {
        page_add_heading(page, "Classes");
        if (census)
            page_expects(page, census);
        page_add_wrapped(page, STYLE_DIM, 0,
                         "H counts the objects of each class. That pauses the JVM, but collects nothing.");
        return;
    }
    page_add_heading(
        page, census->growth
                  ? arena_format(&page->arena,
                                 "Instances Bytes    Growth   Bytes Class (growth over %s; garbage included)",
                                 DURATION_TEXT(census->growth_ns))
                  : "Instances Bytes Class (garbage included; H again shows growth)");
    for (size_t i = 0; i < census->histogram.count; i++) {
        const struct model_histogram_row *row = &census->histogram.rows[i];
        const struct class_growth *growth = census->growth ? &census->growth[i] : NULL;
        page_add(page, growth && growth->bytes > 0 ? STYLE_WARNING : STYLE_PLAIN, "%9" PRIu64 " %5s%s %s",
                 row->instances, BYTES_TEXT(row->bytes), growth ? growth_text(&page->arena, growth) : "",
                 row->class_name);
    }
}

size_t memory_page(struct page *page, const struct picture *picture)
{
    add_spaces(page, &picture->sample->heap);
    add_map(page, picture->sample);
    add_configuration(page, picture);
    add_strings(page, picture->strings);
    size_t census_line = page->lines.count + 1;
    add_census(page, picture->census);
    return census_line;
}
