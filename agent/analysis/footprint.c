#include "agent/analysis/footprint.h"

#include <stdlib.h>
#include <string.h>

struct smaps_entry {
    uint64_t start, end;
    bool is_file, is_shared;
    int64_t resident, proportional, swapped;
};

static const char *next_line(const char *line)
{
    const char *end = strchrnul(line, '\n');
    return *end ? end + 1 : end;
}

static void read_size(const char *line, const char *label, int64_t *bytes)
{
    if (strncmp(line, label, strlen(label)) == 0)
        *bytes = strtoll(line + strlen(label), NULL, 10) * (int64_t)KIB;
}

/* An entry is a line as in /proc/PID/maps, then lines that start with a capital, such as "Rss:  8 kB". */
static const char *read_entry(const char *line, struct smaps_entry *entry)
{
    char *at;
    *entry = (struct smaps_entry){ .start = strtoull(line, &at, 16) };
    entry->end = strtoull(at + (*at == '-'), &at, 16);
    size_t length = strcspn(at, "\n");
    entry->is_shared = length > 4 && at[4] == 's';
    entry->is_file = memchr(at, '/', length);
    for (line = next_line(at); *line >= 'A' && *line <= 'Z'; line = next_line(line)) {
        read_size(line, "Rss:", &entry->resident);
        read_size(line, "Pss:", &entry->proportional);
        read_size(line, "Swap:", &entry->swapped);
    }
    return line;
}

static void move(struct footprint_size *from, struct footprint_size *to, struct footprint_size amount)
{
    amount =
        (struct footprint_size){ MIN(amount.resident, from->resident), MIN(amount.swapped, from->swapped) };
    *from = (struct footprint_size){ from->resident - amount.resident, from->swapped - amount.swapped };
    *to = (struct footprint_size){ to->resident + amount.resident, to->swapped + amount.swapped };
}

/* The kernel joins like mappings that touch, so an area may be only part of one, and then gets its share. */
static void add_entry(struct footprint *footprint, const struct smaps_entry *entry,
                      const struct model_area *area, const struct model_area *end)
{
    /* ZGC maps its heap up to three times, and the kernel counts each. */
    bool is_aliased =
        entry->is_shared && area < end && area->kind == MODEL_AREA_HEAP && area->start < entry->end;
    const struct footprint_size whole = { is_aliased ? entry->proportional : entry->resident,
                                          entry->swapped };
    struct footprint_size left = whole;
    int rest = entry->is_file ? FOOTPRINT_FILES : FOOTPRINT_OTHER;
    for (; area < end && area->start < entry->end; area++) {
        uint64_t from = MAX(area->start, entry->start), to = MIN(area->end, entry->end);
        double share = to > from ? (double)(to - from) / (double)(entry->end - entry->start) : 0;
        move(&left, &footprint->parts[area->kind],
             (struct footprint_size){ (int64_t)(share * (double)whole.resident),
                                      (int64_t)(share * (double)whole.swapped) });
        if (area->start == area->end && area->start >= entry->start)
            rest = area->kind;
    }
    move(&left, &footprint->parts[rest], left);
    footprint->total.resident += whole.resident;
    footprint->total.swapped += whole.swapped;
}

static int compare_areas(const void *left, const void *right)
{
    const struct model_area *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

struct footprint footprint_measure(const char *smaps, struct model_areas *areas)
{
    struct footprint footprint = { .direct_buffer_bytes = areas->direct_buffer_bytes };
    qsort(areas->items, areas->count, sizeof *areas->items, compare_areas);
    const struct model_area *area = areas->items, *end = area + areas->count;
    for (struct smaps_entry entry; *smaps;) {
        smaps = read_entry(smaps, &entry);
        while (area < end && MAX(area->end, area->start + 1) <= entry.start)
            area++;
        add_entry(&footprint, &entry, area, end);
    }
    /* Direct buffers come from malloc and are zeroed when made, so all of each is in memory or in swap. */
    struct footprint_size *other = &footprint.parts[FOOTPRINT_OTHER];
    int64_t direct = MAX(areas->direct_buffer_bytes, 0), resident = MIN(direct, other->resident);
    move(other, &footprint.parts[FOOTPRINT_DIRECT_BUFFERS],
         (struct footprint_size){ resident, direct - resident });
    return footprint;
}

const char *footprint_part_name(int part)
{
    static const char *const names[FOOTPRINT_PARTS] = { "heap",           "metaspace",    "code", "stacks",
                                                        "direct buffers", "mapped files", "other" };
    return names[part];
}
