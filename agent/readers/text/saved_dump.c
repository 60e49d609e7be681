#include "agent/readers/text/saved_dump.h"

#include "agent/base/vector.h"
#include "agent/readers/text/scan.h"

#include <ctype.h>
#include <jansson.h>

#define TITLE "Full thread dump "

struct text {
    VECTOR(char);
};

static void append(struct text *text, const char *bytes, size_t length)
{
    VECTOR_RESERVE(text, text->count + length + 1);
    memcpy(text->items + text->count, bytes, length);
    text->items[text->count += length] = '\0';
}

static const char *next_line(const char *line)
{
    const char *end = strchrnul(line, '\n');
    return end + (*end != '\0');
}

static const char *line_start(const char *text, const char *at)
{
    const char *newline = memrchr(text, '\n', at - text);
    return newline ? newline + 1 : text;
}

/* Docker's json-file driver wraps each piece of output as {"log":"...\n","stream":...}. */
static const char *unwrap_records(const char *text, struct text *plain)
{
    if (!strstr(text, "{\"log\":\"" TITLE))
        return text;
    append(plain, "", 0);
    for (const char *line = text; *line; line = next_line(line)) {
        json_auto_t *record = json_loadb(line, next_line(line) - line, 0, NULL);
        const char *content = json_string_value(json_object_get(record, "log"));
        if (content)
            append(plain, content, strlen(content));
    }
    return plain->items;
}

/* A dump that came through a web page or a ticket has no-break spaces, or entities for its brackets. */
static const char *undo_markup(const char *text, struct text *plain)
{
    static const char *const spellings[][2] = { { "\u00A0", " " }, { "&nbsp;", " " },  { "&lt;", "<" },
                                                { "&gt;", ">" },   { "&quot;", "\"" }, { "&amp;", "&" } };
    size_t count = strstr(text, "&lt;0x") ? COUNT_OF(spellings) : 1;
    if (count == 1 && !strstr(text, spellings[0][0]))
        return text;
    while (*text) {
        size_t i = 0;
        while (i < count && !scan_words(&text, spellings[i][0]))
            i++;
        append(plain, i < count ? spellings[i][1] : text++, 1);
    }
    return plain->items;
}

enum { DATE_WORD_LENGTH = 3 };

static bool is_date_word(const char *at)
{
    static const char words[] = "JanFebMarAprMayJunJulAugSepOctNovDecMonTueWedThuFriSatSun";
    return isupper((unsigned char)*at) && strnlen(at, DATE_WORD_LENGTH) == DATE_WORD_LENGTH &&
           memmem(words, strlen(words), at, DATE_WORD_LENGTH);
}

static bool is_padded_number(const char *at)
{
    return isdigit((unsigned char)at[strspn(at, " ")]);
}

/* Steps over a prefix that is like the title's but for its numbers and the names of months and days, as a
 * timestamp is. The blanks that end the prefix may be missing from an empty line. NULL when the line has no
 * such prefix. */
static const char *skip_prefix(const char *line, const char *prefix, const char *prefix_end)
{
    static const char digits[] = "0123456789";
    while (prefix < prefix_end) {
        if (isdigit((unsigned char)*prefix) && isdigit((unsigned char)*line)) {
            prefix += strspn(prefix, digits);
            line += strspn(line, digits);
        } else if (is_date_word(prefix) && is_date_word(line)) {
            prefix += DATE_WORD_LENGTH, line += DATE_WORD_LENGTH;
        } else if (*prefix == *line) {
            prefix++, line++;
        } else if (is_padded_number(prefix) && is_padded_number(line)) {
            prefix += strspn(prefix, " ");
            line += strspn(line, " ");
        } else {
            return strchr("\r\n", *line) && scan_blanks(prefix) >= prefix_end ? line : NULL;
        }
    }
    return line;
}

/* Appends one line in the form that the JVM printed it. A copy from a terminal has blanks at the end. */
static void append_line(struct text *dump, const char *line, const char *end)
{
    static const char syslog_tab[] = "#011";
    while (end > line && strchr(" \t\r\n", end[-1]))
        end--;
    if (scan_words(&line, syslog_tab))
        append(dump, "\t", 1);
    append(dump, line, end - line);
    append(dump, "\n", 1);
}

/* Copies from the date line before `title` up to `end`. Lines without the title's prefix are someone else's.
 */
static void extract(const char *text, const char *prefix, const char *title, const char *end,
                    struct text *dump)
{
    const char *first = prefix > text ? line_start(text, prefix - 1) : text;
    dump->count = 0;
    append(dump, "", 0);
    for (const char *line = first; line < end; line = next_line(line)) {
        const char *content = skip_prefix(line, prefix, title);
        if (content && (line >= prefix || isdigit((unsigned char)*content)))
            append_line(dump, content, next_line(line));
    }
}

/* The words alone, in a log message or a thread's name, are no title. */
static const char *find_title(const char *at)
{
    for (const char *end; (at = strstr(at, TITLE)); at = end) {
        end = strchrnul(at, '\n');
        if (memmem(at, end - at, "):", 2) && !memmem(at, end - at, " tid=0x", 7))
            break;
    }
    return at;
}

static bool is_thread_list(const char *text)
{
    return *text == '{' && memmem(text, strnlen(text, 32), "\"threadDump\"", strlen("\"threadDump\""));
}

/* Names the files that are most often mistaken for a dump that can be read. */
static bool explain_failure(const char *text, struct error *err)
{
    if (scan_words(&text, "\177ELF"))
        return error_set(err, "it is an ELF file; name a core with --core");
    if (scan_words(&text, "\x1F\x8B"))
        return error_set(err, "it is compressed; pipe it through zcat, and give - as the file");
    const char *second = next_line(text), *fifth = next_line(next_line(next_line(second)));
    if (isdigit((unsigned char)*text) && isdigit((unsigned char)*second) && *fifth == '#')
        return error_set(err, "it is the plain form of Thread.dump_to_file; take one with -format=json");
    return false;
}

bool saved_dump_parse(const char *text, size_t index, size_t *count, struct arena *arena,
                      struct model_threads *threads, struct error *err)
{
    AUTO_FREE struct text unwrapped = { 0 };
    AUTO_FREE struct text unmarked = { 0 };
    text = undo_markup(unwrap_records(text, &unwrapped), &unmarked);

    SCOPED_VECTOR(const char *, titles);
    for (const char *at = text; (at = find_title(at)); at = next_line(at))
        VECTOR_PUSH(&titles, at);
    if (titles.count == 0)
        VECTOR_PUSH(&titles, text);
    *count = titles.count;
    if (index > titles.count)
        return error_set(err, "it holds %zu thread dump%s, not %zu", *count, *count == 1 ? "" : "s", index);
    if (is_thread_list(text))
        return thread_list_parse(text, arena, threads, err);
    index = index ? index : titles.count;

    AUTO_FREE struct text dump = { 0 };
    const char *end = index < titles.count ? line_start(text, titles.items[index]) : strchr(text, 0);
    const char *title = titles.items[index - 1], *prefix = line_start(text, title);
    extract(text, prefix, title, end, &dump);
    if (thread_dump_parse(dump.items, dump.count, arena, threads, err))
        return true;
    /* A dump that was logged as one message has the prefix on its first line alone. */
    extract(title, title, title, end, &dump);
    return thread_dump_parse(dump.items, dump.count, arena, threads, err) || explain_failure(text, err);
}
