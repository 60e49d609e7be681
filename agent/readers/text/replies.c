#include "agent/readers/text/replies.h"

#include "agent/base/mutf8.h"
#include "agent/base/vector.h"
#include "agent/readers/text/scan.h"

#include <ctype.h>

/* Quotes the start of a reply that is not what was asked for; it is usually the JVM's own complaint. */
static bool fail_unexpected(const char *what, const char *text, struct error *err)
{
    text += strspn(text, "\n");
    return error_set(err, "the JVM gave no %s, but: %.*s", what, (int)MIN(strcspn(text, "\n"), 200), text);
}

static char *trim_end(char *text)
{
    for (size_t length = strlen(text); length && text[length - 1] == ' ';)
        text[--length] = '\0';
    return text;
}

/* "   size_t MaxHeapSize   = 67108864   {product} {command line}". JDK 8 has no origin, and writes := for a
 * flag that was set. */
static bool parse_flag(char *line, struct model_flag *flag)
{
    char *equals = strchr(line, '='), *last = strrchr(line, '{');
    if (!equals || equals == line || !last || last < equals)
        return false;
    bool has_origin = last - equals > 2 && last[-2] == '}';
    flag->is_default = has_origin ? strcmp(last, "{default}") == 0 : equals[-1] != ':';
    char *kind = has_origin ? memrchr(equals, '{', last - equals) : last;
    bool continues = equals[-1] == '+'; /* a further item of a list */
    equals[-1] = '\0';
    if (!kind || continues)
        return false;
    *kind = '\0';
    flag->value = trim_end(equals + 1 + (equals[1] == ' '));

    char *rest, *type = strtok_r(line, " ", &rest);
    flag->name = type ? strtok_r(NULL, " ", &rest) : NULL;
    if (!flag->name)
        return false;
    flag->type = strcmp(type, "bool") == 0        ? MODEL_FLAG_BOOLEAN
                 : strncmp(type, "ccstr", 5) == 0 ? MODEL_FLAG_TEXT
                                                  : MODEL_FLAG_NUMBER;
    char *comma = flag->type == MODEL_FLAG_NUMBER ? strchr(equals + 1, ',') : NULL;
    if (comma)
        *comma = '.';
    return true;
}

bool reply_parse_flags(const char *text, struct arena *arena, struct model_flags *flags, struct error *err)
{
    SCOPED_VECTOR(struct model_flag, found);
    char *rest = arena_strdup(arena, text);
    for (char *line; (line = strsep(&rest, "\n"));) {
        struct model_flag flag;
        if (parse_flag(line, &flag))
            VECTOR_PUSH(&found, flag);
    }
    *flags = (struct model_flags){ arena_copy(arena, found.items, found.count * sizeof *found.items),
                                   found.count };
    return found.count > 0 || fail_unexpected("flags", text, err);
}

/* Unescapes in place up to `stop`, and returns what follows it. No escape is shorter than what it stands for.
 */
static char *unescape(char *in, char stop)
{
    static const char letters[] = "tnrf", controls[] = "\t\n\r\f";
    char *out = in;
    while (*in && *in != stop) {
        if (*in != '\\' || !in[1]) {
            *out++ = *in++;
        } else if (in[1] == 'u' && strspn(in + 2, "0123456789abcdefABCDEF") >= 4) {
            const char digits[] = { in[2], in[3], in[4], in[5], '\0' };
            out += mutf8_encode((uint16_t)strtoul(digits, NULL, 16), (uint8_t *)out);
            in += 6;
        } else {
            const char *letter = strchr(letters, in[1]);
            *out++ = letter ? controls[letter - letters] : in[1];
            in += 2;
        }
    }
    in += *in != '\0';
    *out = '\0';
    return in;
}

struct model_properties reply_parse_properties(const char *text, struct arena *arena)
{
    SCOPED_VECTOR(struct model_property, found);
    char *rest = arena_strdup(arena, text);
    for (char *line; (line = strsep(&rest, "\n"));) {
        if (*line == '#' || !strchr(line, '='))
            continue;
        char *value = unescape(line, '=');
        unescape(value, '\0');
        VECTOR_PUSH(&found, (struct model_property){ line, value });
    }
    return (struct model_properties){ arena_copy(arena, found.items, found.count * sizeof *found.items),
                                      found.count };
}

/* "LABEL   :     1764 =     28224 bytes, each 16" */
static int64_t parse_statistic(const char *text, const char *label, int64_t unit, int64_t *bytes)
{
    const char *at = scan_after(scan_after(text, label), ":");
    int64_t value = scan_decimal(&at, unit);
    if (bytes)
        *bytes = value >= 0 && scan_words(&at, " =") ? scan_size(at) : MODEL_UNKNOWN;
    return value;
}

bool reply_parse_string_table(const char *text, struct model_string_table *table, struct error *err)
{
    *table = (struct model_string_table){ 0 };
    table->buckets = parse_statistic(text, "Number of buckets", 1, &table->bucket_bytes);
    table->entries = parse_statistic(text, "Number of entries", 1, &table->entry_bytes);
    table->literals = parse_statistic(text, "Number of literals", 1, &table->literal_bytes);
    table->bucket_variance = (double)parse_statistic(text, "Variance of bucket size", 1000, NULL) / 1000;
    table->largest_bucket = parse_statistic(text, "Maximum bucket size", 1, NULL);
    if (table->entries == 0 && table->literals < 0) /* HotSpot leaves the line out for an empty table */
        table->literals = table->literal_bytes = 0;
    return (table->buckets >= 0 && table->literal_bytes >= 0) || fail_unexpected("StringTable", text, err);
}

/* "   2:          8782         421576  [B (java.base@17)" */
static bool parse_histogram_row(char *line, struct model_histogram_row *row)
{
    const char *at = line;
    if (scan_decimal(&at, 1) < 0 || !scan_words(&at, ":"))
        return false;
    int64_t instances = scan_decimal(&at, 1), bytes = scan_decimal(&at, 1);
    *row = (struct model_histogram_row){ scan_blanks(at), NULL, instances, bytes };
    char *module = strstr(line + (row->class_name - line), " (");
    if (module) {
        *module = *strchrnul(module + 1, ')') = '\0';
        row->module = module + 2;
    }
    return instances >= 0 && bytes >= 0;
}

bool reply_parse_histogram(const char *text, struct arena *arena, struct model_histogram *histogram,
                           struct error *err)
{
    SCOPED_VECTOR(struct model_histogram_row, rows);
    char *rest = arena_strdup(arena, text);
    for (char *line; (line = strsep(&rest, "\n"));) {
        struct model_histogram_row row;
        if (parse_histogram_row(line, &row))
            VECTOR_PUSH(&rows, row);
    }
    *histogram = (struct model_histogram){ arena_copy(arena, rows.items, rows.count * sizeof *rows.items),
                                           rows.count };
    return strstr(text, "\nTotal ") || fail_unexpected("histogram", text, err);
}

/* The size after `label` on the line at `line`, which may be NULL. */
static int64_t size_after(const char *line, const char *label)
{
    const char *at = scan_after(line, label);
    return at && at <= strchrnul(line, '\n') ? scan_size(at) : MODEL_UNKNOWN;
}

/* The size that stands before `label` in the text. */
static int64_t size_before(const char *text, const char *label)
{
    const char *at = strstr(text, label);
    if (!at)
        return MODEL_UNKNOWN;
    while (at > text && strchr("KMG ", at[-1]))
        at--;
    while (at > text && isdigit((unsigned char)at[-1]))
        at--;
    return scan_size(at);
}

static struct model_space *update_space(struct model_heap *heap, enum model_space_kind kind, int64_t used,
                                        int64_t capacity)
{
    struct model_space *space = &heap->spaces[kind];
    if (!space->present)
        *space = model_space_of(MODEL_UNKNOWN, MODEL_UNKNOWN);
    space->used = used != MODEL_UNKNOWN ? used : space->used;
    space->capacity = capacity != MODEL_UNKNOWN ? capacity : space->capacity;
    return space;
}

/* "eden space 17472K,  57% used [0xBOTTOM, 0xTOP, 0xEND)" is exact, by its addresses. */
static bool parse_space(const char *text, const char *label, enum model_space_kind kind,
                        struct model_heap *heap)
{
    uint64_t addresses[4] = { 0 };
    size_t count = 0;
    const char *at = scan_after(scan_after(text, label), "[");
    for (char *end; at && count < COUNT_OF(addresses); at = *end == ',' ? end + 1 : NULL)
        addresses[count++] = strtoull(at, &end, 16);
    uint64_t bottom = addresses[0], top = addresses[1], end = addresses[MAX(count, 1) - 1];
    if (count < 3 || top < bottom || end < top || end > INT64_MAX)
        return false;
    update_space(heap, kind, (int64_t)(top - bottom), (int64_t)(end - bottom))->start = bottom;
    return true;
}

static bool parse_generations(const char *text, struct model_heap *heap)
{
    const char *swept = scan_after(text, "concurrent mark-sweep generation");
    if (swept)
        update_space(heap, MODEL_SPACE_OLD, size_after(swept, "used "), size_after(swept, "total "));
    return parse_space(text, "eden space", MODEL_SPACE_EDEN, heap) &&
           parse_space(text, "from space", MODEL_SPACE_FROM, heap) &&
           parse_space(text, "to   space", MODEL_SPACE_TO, heap) &&
           (swept || parse_space(text, "the space", MODEL_SPACE_OLD, heap) ||
            parse_space(text, "the  space", MODEL_SPACE_OLD, heap) ||
            parse_space(text, "object space", MODEL_SPACE_OLD, heap));
}

/* The reply counts young regions only. As in jhsdb, eden's regions count as full. */
static bool parse_g1(const char *line, struct model_heap *heap)
{
    int64_t committed = MAX(size_after(line, "total "), size_after(line, "committed "));
    int64_t used = size_after(line, "used "), young = size_after(scan_after(line, " young "), "("),
            survivors = size_after(scan_after(line, " survivors "), "(");
    heap->region_size = scan_size(scan_after(line, "region size "));
    if (heap->region_size <= 0 || used < 0 || survivors < 0 || young < survivors)
        return false;
    update_space(heap, MODEL_SPACE_WHOLE, used, committed);
    update_space(heap, MODEL_SPACE_EDEN, young - survivors, MODEL_UNKNOWN)->regions =
        (young - survivors) / heap->region_size;
    update_space(heap, MODEL_SPACE_FROM, survivors ? MODEL_UNKNOWN : 0, survivors)->regions =
        survivors / heap->region_size;
    update_space(heap, MODEL_SPACE_OLD, MODEL_UNKNOWN, MODEL_UNKNOWN);
    return true;
}

static bool parse_whole(struct model_heap *heap, int64_t used, int64_t capacity, int64_t max_capacity)
{
    update_space(heap, MODEL_SPACE_WHOLE, used, capacity)->max_capacity = max_capacity;
    return used != MODEL_UNKNOWN;
}

static bool parse_collector(const char *text, struct model_heap *heap)
{
    const char *at;
    if ((at = scan_after(text, "garbage-first heap")))
        return parse_g1(at, heap);
    if ((at = scan_after(text, "ZHeap")))
        return parse_whole(heap, size_after(at, "used "), size_after(at, "capacity "),
                           size_after(at, "max capacity "));
    if ((at = scan_after(text, "Shenandoah Heap"))) {
        heap->region_size = scan_size(scan_after(at, " x "));
        return parse_whole(heap, size_before(at, " used"), size_before(at, " committed"),
                           size_before(at, " max"));
    }
    if ((at = scan_after(text, "Epsilon Heap")))
        return parse_space(at, "Allocation space:", MODEL_SPACE_WHOLE, heap);
    return parse_generations(text, heap);
}

bool reply_parse_metaspace(const char *text, struct model_heap *heap)
{
    const char *all = scan_after(text, "Metaspace  "), *classes = scan_after(all, "class space ");
    if (all)
        update_space(heap, MODEL_SPACE_METASPACE, size_after(all, "used "), size_after(all, "committed "));
    if (classes)
        update_space(heap, MODEL_SPACE_CLASS_SPACE, size_after(classes, "used "),
                     size_after(classes, "committed "));
    else if (all) /* the counters exist even without compressed class pointers */
        heap->spaces[MODEL_SPACE_CLASS_SPACE].present = false;
    return all;
}

bool reply_parse_heap_info(const char *text, struct model_heap *heap, struct error *err)
{
    reply_parse_metaspace(text, heap);
    return parse_collector(text, heap) || fail_unexpected("heap figures", text, err);
}
