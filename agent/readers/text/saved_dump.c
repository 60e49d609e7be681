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

/* Steps over a prefix that is like the title's but for its numbers, as a timestamp is. The blanks that end
 * the prefix may be missing from an empty line. NULL when the line has no such prefix. */
static const char *skip_prefix(const char *line, const char *prefix, const char *prefix_end)
{
    static const char digits[] = "0123456789";
    while (prefix < prefix_end) {
        if (isdigit((unsigned char)*prefix) && isdigit((unsigned char)*line)) {
            prefix += strspn(prefix, digits);
            line += strspn(line, digits);
        } else if (*prefix == *line) {
            prefix++, line++;
        } else {
            return strchr("\r\n", *line) && scan_blanks(prefix) >= prefix_end ? line : NULL;
        }
    }
    return line;
}

/* Appends one line in the form that the JVM printed it. */
static void append_line(struct text *dump, const char *line, const char *end, bool crlf)
{
    static const char syslog_tab[] = "#011";
    end -= end > line && end[-1] == '\n';
    end -= crlf && end > line && end[-1] == '\r';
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
    const char *title_end = strchrnul(title, '\n');
    bool crlf = title_end > title && title_end[-1] == '\r';
    const char *first = prefix > text ? line_start(text, prefix - 1) : text;
    dump->count = 0;
    append(dump, "", 0);
    for (const char *line = first; line < end; line = next_line(line)) {
        const char *content = skip_prefix(line, prefix, title);
        if (content && (line >= prefix || isdigit((unsigned char)*content)))
            append_line(dump, content, next_line(line), crlf);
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

bool saved_dump_parse(const char *text, size_t index, size_t *count, struct arena *arena,
                      struct model_threads *threads, struct error *err)
{
    AUTO_FREE struct text unwrapped = { 0 };
    text = unwrap_records(text, &unwrapped);

    SCOPED_VECTOR(const char *, titles);
    for (const char *at = text; (at = find_title(at)); at = next_line(at))
        VECTOR_PUSH(&titles, at);
    if (titles.count == 0)
        VECTOR_PUSH(&titles, text);
    *count = titles.count;
    if (index > titles.count)
        return error_set(err, "it holds %zu thread dump%s, not %zu", *count, *count == 1 ? "" : "s", index);
    index = index ? index : titles.count;

    AUTO_FREE struct text dump = { 0 };
    const char *end = index < titles.count ? line_start(text, titles.items[index]) : strchr(text, 0);
    const char *title = titles.items[index - 1], *prefix = line_start(text, title);
    extract(text, prefix, title, end, &dump);
    if (thread_dump_parse(dump.items, dump.count, arena, threads, err))
        return true;
    /* A dump that was logged as one message has the prefix on its first line alone. */
    extract(title, title, title, end, &dump);
    return thread_dump_parse(dump.items, dump.count, arena, threads, err);
}
