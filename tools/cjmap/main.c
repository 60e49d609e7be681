#include "agent/base/output_file.h"
#include "agent/readers/text/replies.h"
#include "agent/report/heap.h"
#include "tools/cjmap/dump.h"
#include "tools/cjmap/forced.h"
#include "tools/cjmap/tables.h"
#include "tools/common/options.h"
#include "tools/common/tool.h"

#include <string.h>

static const char *report, *histogram_parts, *dump_parts;
static struct request request;

static const struct command_line command_line = {
    .usage = "[-heap | -regions | -native | -stringtable | -clstats | -finalizerinfo] [--json] [TARGET]\n"
             "-histo[:live,by=space|age,file=FILE,parallel=N] [--json] [TARGET]\n"
             "-dump:[live,][gz=LEVEL,]file=FILE [--force] [--stage-dir DIR] TARGET",
    .summary = "Shows what is in a JVM's heap, or dumps it. Only \"live\" makes the JVM collect.",
    .options =
        (const struct option_row[]){
            { "-heap", .help = "configuration and use of each space (the default)", .choice = &report },
            { "-regions", .help = "each G1 region, or each space, with its kind and fill",
              .choice = &report },
            { "-native", .help = "resident memory and swap by use, beside the cgroup's limit",
              .choice = &report },
            { "-stringtable", .help = "statistics of the interned strings", .choice = &report },
            { "-clstats", .help = "classes and metaspace of each class loader", .choice = &report },
            { "-finalizerinfo", .help = "objects that wait for finalization", .choice = &report },
            { "-histo", "[:live]", "objects and bytes of each class", .suffix = &histogram_parts },
            { "-dump", ":file=FILE", "write the heap in HPROF format", .suffix = &dump_parts },
            ROUTE_OPTIONS,
            { "--force", .help = "replace FILE if it exists", .flag = &request.force },
            { "--stage-dir", "DIR", "the folder, as the JVM sees it, where it writes the dump first",
              .text = &request.stage_dir },
            { "--json", .help = "write JSON", .flag = &request.json },
            TIMEOUT_OPTION,
            { 0 },
        },
    .notes = TARGET_HELP,
    .max_operands = 1,
    .complete_operand = complete_target,
};

/* `text` is NULL when the table was read from memory, as it must be on JDK 8. */
static bool read_string_table(struct subject *subject, struct arena *arena, struct model_string_table *table,
                              const char **text, struct error *err)
{
    *text = subject->by_memory ? NULL : query_command(&subject->jvm, "VM.stringtable", arena, err);
    if (*text)
        return reply_parse_string_table(*text, table, err);
    return (subject->by_memory || err->code == ENOSYS || subject_fall_back(subject, err)) &&
           forced_string_table(subject, table, err);
}

static bool show_heap(struct subject *subject, struct arena *arena, struct error *err)
{
    struct model_heap heap;
    if (!subject_heap(subject, arena, &heap, err))
        return false;
    struct model_string_table table;
    const char *text;
    const struct model_string_table *strings =
        read_string_table(subject, arena, &table, &text, err) ? &table : NULL;
    if (!strings)
        tool_note("the interned strings are left out: %s", err->message);
    if (request.json)
        json_write(stdout, heap_json(&heap, strings), false);
    else
        report_heap(stdout, &heap, strings);
    return true;
}

static bool show_string_table(struct subject *subject, struct arena *arena, struct error *err)
{
    struct model_string_table table;
    const char *text;
    if (!read_string_table(subject, arena, &table, &text, err))
        return false;
    if (table.buckets == MODEL_UNKNOWN)
        return error_set(
            err, "only the JVM can describe the buckets of its StringTable; -heap counts the strings");
    if (request.json)
        json_write(stdout, string_table_json(&table), false);
    else if (text)
        text_write_lines(stdout, text, strlen(text));
    else
        report_string_table(stdout, &table);
    return true;
}

static bool show_table(struct jvm *jvm, const char *command, json_t *(*to_json)(const char *),
                       struct arena *arena, struct error *err)
{
    const char *text = query_command(jvm, command, arena, err);
    if (text && request.json)
        json_write(stdout, to_json(text), false);
    else if (text)
        text_write_lines(stdout, text, strlen(text));
    return text;
}

static bool read_histogram(struct subject *subject, struct arena *arena, struct model_histogram *histogram,
                           const char **text, struct error *err)
{
    if (subject->by_memory)
        return forced_histogram(subject, arena, histogram, err);
    /* The second argument would be a file for the JVM to write, in its own namespace. */
    struct attach_request order = { "inspectheap",
                                    { request.live ? "-live" : "-all", NULL, request.parallel } };
    *text = query_send(&subject->jvm, &order, arena, err);
    return *text && reply_parse_histogram(*text, arena, histogram, err);
}

/* The reply has a line "== TITLE" before each table. */
static bool write_split_histogram(FILE *out, struct jvm *jvm, struct arena *arena, struct error *err)
{
    const char *command =
        arena_format(arena, "GC.class_histogram -all=%s -by=%s", request.live ? "false" : "true", request.by);
    const char *text = query_command(jvm, command, arena, err);
    if (text && strncmp(text, "== ", 3) != 0)
        return error_set(err, "only cjvm can split a histogram");
    if (!text)
        return error_wrap(err, "splitting the histogram, which only cjvm can do");
    if (!request.json) {
        text_write_lines(out, text, strlen(text));
        return true;
    }
    json_t *parts = json_object();
    for (const char *part = text, *end; *part; part = *end ? end + 1 : end) {
        const char *table = strchrnul(part, '\n');
        end = strstr(table, "\n== ") ?: strchr(table, '\0');
        struct model_histogram histogram;
        if (!reply_parse_histogram(arena_strndup(arena, table, end - table), arena, &histogram, err)) {
            json_decref(parts);
            return false;
        }
        json_object_set_new(parts, arena_strndup(arena, part + 3, table - part - 3),
                            histogram_json(&histogram));
    }
    json_write(out, parts, false);
    return true;
}

static bool show_histogram(struct subject *subject, struct arena *arena, struct error *err)
{
    CLEANUP(output_file_discard) struct output_file file = { 0 };
    if (request.file && !output_file_open(&file, request.file, request.force, err))
        return false;
    FILE *out = request.file ? file.stream : stdout;
    if (request.by && subject->by_memory)
        return error_set(err, "by= needs the JVM's own answer, and goes with neither -F nor --core");
    if (request.by)
        return write_split_histogram(out, &subject->jvm, arena, err) &&
               (!request.file || output_file_commit(&file, err));
    const char *text = NULL;
    struct model_histogram histogram;
    if (!read_histogram(subject, arena, &histogram, &text, err))
        return false;
    if (request.json)
        json_write(out, histogram_json(&histogram), false);
    else if (text)
        text_write_lines(out, text, strlen(text));
    else
        report_histogram(out, &histogram);
    return !request.file || output_file_commit(&file, err);
}

/* A walk from outside keeps a running JVM paused throughout, so that is left for the user to ask for. */
static bool walk_heap(struct subject *subject, struct arena *arena, struct error *err)
{
    if (!request.live && !subject_choose_heap_route(subject, err))
        return false;
    if (dump_parts ? dump_heap(subject, &request, arena, err) : show_histogram(subject, arena, err))
        return true;
    return !subject->by_memory && !request.live && subject_suggest_forcing(err);
}

static bool show(struct subject *subject, struct arena *arena, struct error *err)
{
    if (dump_parts || histogram_parts)
        return walk_heap(subject, arena, err);
    if (!report || strcmp(report, "-heap") == 0)
        return show_heap(subject, arena, err);
    if (strcmp(report, "-stringtable") == 0)
        return show_string_table(subject, arena, err);
    if (strcmp(report, "-regions") == 0)
        return show_regions(subject, request.json, arena, err);
    if (strcmp(report, "-native") == 0)
        return show_native(subject, request.json, arena, err);
    if (subject->by_memory)
        tool_usage_error("%s needs the JVM's own answer, and goes with neither -F nor --core", report);
    if (strcmp(report, "-clstats") == 0)
        return show_table(&subject->jvm, "VM.classloader_stats", class_loaders_json, arena, err);
    return show_table(&subject->jvm, "GC.finalizer_info", finalizers_json, arena, err);
}

int main(int argc, char **argv)
{
    const char *target = options_parse(&command_line, argc, argv).words[0];
    if (!!report + !!histogram_parts + !!dump_parts > 1)
        tool_usage_error("ask for one report at a time");
    SCOPED_ARENA(arena);
    if (histogram_parts || dump_parts)
        request_parse(&request, dump_parts ? dump_parts : histogram_parts, dump_parts, &arena);
    if (request.live && route_is_memory())
        tool_usage_error("live needs the JVM to collect, and goes with neither -F nor --core");

    struct error err;
    CLEANUP(subject_close) struct subject subject;
    enum target_need need = dump_parts || request.live ? TARGET_MUST_BE_NAMED : TARGET_MAY_BE_IMPLIED;
    return subject_select(&subject, target, need, &err) && show(&subject, &arena, &err) ? tool_finish()
                                                                                        : tool_fail(&err);
}
