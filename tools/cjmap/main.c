#include "agent/base/output_file.h"
#include "agent/readers/text/replies.h"
#include "agent/report/heap.h"
#include "tools/cjmap/dump.h"
#include "tools/cjmap/tables.h"
#include "tools/common/options.h"
#include "tools/common/select.h"
#include "tools/common/tool.h"

#include <string.h>

static const char *report, *histogram_parts, *dump_parts;
static struct request request;

static const struct command_line command_line = {
    .usage = "[-heap | -stringtable | -clstats | -finalizerinfo] [--json] [TARGET]\n"
             "-histo[:live,file=FILE,parallel=N] [--json] [TARGET]\n"
             "-dump:[live,][gz=LEVEL,]file=FILE [--force] [--stage-dir DIR] TARGET",
    .summary = "Shows what is in a JVM's heap, or dumps it. Only \"live\" makes the JVM collect.",
    .options =
        (const struct option_row[]){
            { "-heap", .help = "configuration and use of each space (the default)", .choice = &report },
            { "-stringtable", .help = "statistics of the interned strings", .choice = &report },
            { "-clstats", .help = "classes and metaspace of each class loader", .choice = &report },
            { "-finalizerinfo", .help = "objects that wait for finalization", .choice = &report },
            { "-histo", "[:live]", "objects and bytes of each class", .suffix = &histogram_parts },
            { "-dump", ":file=FILE", "write the heap in HPROF format", .suffix = &dump_parts },
            { "--force", .help = "replace FILE if it exists", .flag = &request.force },
            { "--stage-dir", "DIR", "the folder, as the JVM sees it, where it writes the dump first",
              .text = &request.stage_dir },
            { "--json", .help = "write JSON", .flag = &request.json },
            TIMEOUT_OPTION,
            { 0 },
        },
    .notes = TARGET_HELP,
    .max_operands = 1,
};

static bool read_string_table(struct jvm *jvm, struct arena *arena, struct model_string_table *table,
                              const char **text, struct error *err)
{
    *text = query_command(jvm, "VM.stringtable", arena, err);
    return *text && reply_parse_string_table(*text, table, err);
}

static bool show_heap(struct jvm *jvm, struct arena *arena, struct error *err)
{
    struct model_heap heap;
    if (!query_heap(jvm, arena, &heap, err))
        return false;
    struct model_string_table table;
    const char *text;
    const struct model_string_table *strings =
        read_string_table(jvm, arena, &table, &text, err) ? &table : NULL;
    if (!strings)
        tool_note("the interned strings are left out: %s", err->message);
    if (request.json)
        json_write(stdout, heap_json(&heap, strings), false);
    else
        report_heap(stdout, &heap, strings);
    return true;
}

static bool show_string_table(struct jvm *jvm, struct arena *arena, struct error *err)
{
    struct model_string_table table;
    const char *text;
    if (!read_string_table(jvm, arena, &table, &text, err))
        return false;
    if (request.json)
        json_write(stdout, string_table_json(&table), false);
    else
        text_write_lines(stdout, text, strlen(text));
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

static bool show_histogram(struct jvm *jvm, struct arena *arena, struct error *err)
{
    CLEANUP(output_file_discard) struct output_file file = { 0 };
    if (request.file && !output_file_open(&file, request.file, request.force, err))
        return false;
    /* The second argument would be a file for the JVM to write, in its own namespace. */
    struct attach_request order = { "inspectheap",
                                    { request.live ? "-live" : "-all", NULL, request.parallel } };
    const char *text = query_send(jvm, &order, arena, err);
    struct model_histogram histogram;
    if (!text || !reply_parse_histogram(text, arena, &histogram, err))
        return false;
    FILE *out = request.file ? file.stream : stdout;
    if (request.json)
        json_write(out, histogram_json(&histogram), false);
    else
        text_write_lines(out, text, strlen(text));
    return !request.file || output_file_commit(&file, err);
}

static bool show(struct jvm *jvm, struct arena *arena, struct error *err)
{
    if (dump_parts)
        return dump_heap(jvm, &request, arena, err);
    if (histogram_parts)
        return show_histogram(jvm, arena, err);
    if (!report || strcmp(report, "-heap") == 0)
        return show_heap(jvm, arena, err);
    if (strcmp(report, "-stringtable") == 0)
        return show_string_table(jvm, arena, err);
    if (strcmp(report, "-clstats") == 0)
        return show_table(jvm, "VM.classloader_stats", class_loaders_json, arena, err);
    return show_table(jvm, "GC.finalizer_info", finalizers_json, arena, err);
}

int main(int argc, char **argv)
{
    const char *target = options_parse(&command_line, argc, argv).words[0];
    if (!!report + !!histogram_parts + !!dump_parts > 1)
        tool_usage_error("ask for one report at a time");
    SCOPED_ARENA(arena);
    if (histogram_parts || dump_parts)
        request_parse(&request, dump_parts ? dump_parts : histogram_parts, dump_parts, &arena);

    struct error err;
    CLEANUP(jvm_close) struct jvm jvm;
    enum target_need need = dump_parts || request.live ? TARGET_MUST_BE_NAMED : TARGET_MAY_BE_IMPLIED;
    return select_jvm(&jvm, target, need, &err) && show(&jvm, &arena, &err) ? tool_finish() : tool_fail(&err);
}
