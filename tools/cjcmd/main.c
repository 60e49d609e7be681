#include "agent/readers/text/scan.h"
#include "agent/report/text.h"
#include "tools/common/options.h"
#include "tools/common/peek.h"
#include "tools/common/query.h"
#include "tools/common/select.h"
#include "tools/common/tool.h"

#include <inttypes.h>

static const char *command_file;
static bool list, json;

/* The JVM itself is asked, since the commands differ with its make, release and flags. */
static void complete_command(const struct completion *completion)
{
    SCOPED_ARENA(arena);
    struct error ignored;
    CLEANUP(jvm_close) struct jvm jvm;
    tool_timeout = NS_PER_SECOND;
    if (!select_jvm(&jvm, completion->first_operand, TARGET_MUST_BE_NAMED, &ignored))
        return;
    complete_word(completion, "PerfCounter.print", "");
    /* The lines that are no commands hold spaces, and so are left out. */
    for (char *lines = query_command(&jvm, "help", &arena, &ignored); lines;)
        complete_word(completion, strsep(&lines, "\n"), "");
}

static void complete_operand(const struct completion *completion)
{
    if (completion->position == 0)
        complete_jvms(completion);
    else if (completion->position == 1)
        complete_command(completion);
}

static const struct command_line command_line = {
    .usage = "[--json] TARGET COMMAND [ARGUMENT...]\n[--json] TARGET -f FILE\n[--json] TARGET "
             "PerfCounter.print\n[-l]",
    .summary = "Sends diagnostic commands to a JVM. The command \"help\" lists those that it has.",
    .options =
        (const struct option_row[]){
            { "-l", .help = "list the running JVMs", .flag = &list },
            { "-f", "FILE", "send each line of FILE, or of standard input for -", .text = &command_file },
            { "--json", .help = "write each result as one line of JSON", .flag = &json },
            TIMEOUT_OPTION,
            { 0 },
        },
    .notes = TARGET_HELP "\nThe TARGET 0 means every JVM. Options go before it.",
    .max_operands = SIZE_MAX,
    .options_first = true,
    .complete_operand = complete_operand,
};

static bool list_jvms(struct arena *arena, struct error *err)
{
    struct found_jvms jvms;
    if (!discover_jvms(arena, &jvms, err))
        return false;
    for (const struct found_jvm *jvm = jvms.items; jvm < jvms.items + jvms.count; jvm++) {
        if (json)
            json_write(stdout,
                       json_pack("{si so}", "pid", jvm->pid, "command", text_json(jvm->launch.command)),
                       true);
        else
            printf("%d %s\n", jvm->pid, text_harmless(arena, jvm->launch.command));
    }
    return true;
}

static int compare_counters(const void *a, const void *b)
{
    return strcmp(((const struct counter *)a)->name, ((const struct counter *)b)->name);
}

static void print_counter(const struct counter *counter)
{
    text_write(stdout, counter->name);
    if (counter->text) {
        fputs("=\"", stdout);
        text_write(stdout, counter->text);
        puts("\"");
    } else {
        printf("=%" PRId64 "\n", counter->number);
    }
}

/* jcmd lists the fields of the header as if they were counters. */
static void add_header_fields(struct perfdata *data, size_t size)
{
    const struct counter fields[] = {
        { "sun.perfdata.majorVersion", .number = data->header.major },
        { "sun.perfdata.minorVersion", .number = data->header.minor },
        { "sun.perfdata.overflow", .number = data->header.overflow },
        { "sun.perfdata.size", .number = (int64_t)size },
        { "sun.perfdata.timestamp", .number = data->header.modified_ticks },
        { "sun.perfdata.used", .number = data->header.used },
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        VECTOR_PUSH(&data->counters, fields[i]);
}

static bool print_counters(struct jvm *jvm, struct arena *arena, struct error *err)
{
    peek_counters(jvm);
    if (!jvm_read_counters(jvm, err))
        return false;
    struct perfdata *data = &jvm->counters;
    add_header_fields(data, jvm->counter_source.size);
    qsort(data->counters.items, data->counters.count, sizeof *data->counters.items, compare_counters);
    json_t *values = json ? json_object() : NULL;
    VECTOR_FOREACH (counter, &data->counters) {
        if (json)
            json_object_set_new(values, text_harmless(arena, counter->name),
                                counter->text ? text_json(counter->text) : json_integer(counter->number));
        else
            print_counter(counter);
    }
    if (json)
        json_write(stdout, json_pack("{si so}", "pid", jvm->process.pid, "counters", values), true);
    return true;
}

/* HotSpot gives these commands the status of success whatever becomes of them. */
static bool has_failed(const char *command, const char *reply)
{
    if (scan_words(&command, "GC.heap_dump "))
        return !strstr(reply, "Heap dump file created");
    return scan_words(&command, "VM.set_flag ") && *reply;
}

static bool run_command(struct jvm *jvm, const char *command, struct error *err)
{
    SCOPED_ARENA(arena);
    if (strcmp(command, "PerfCounter.print") == 0)
        return print_counters(jvm, &arena, err);
    const char *reply = query_command(jvm, command, &arena, err);
    if (!reply)
        return false;
    if (has_failed(command, reply))
        return query_fail_quoting(jvm, command, reply, err);
    if (json)
        json_write(stdout,
                   json_pack("{si so so}", "pid", jvm->process.pid, "command", text_json(command), "output",
                             text_json(reply)),
                   true);
    else if (*reply)
        text_write_lines(stdout, reply, strlen(reply));
    else
        puts("Command executed successfully");
    return true;
}

static bool run_commands(const char *target, const struct word_list *commands, struct error *err)
{
    CLEANUP(jvm_close) struct jvm jvm;
    if (!select_jvm(&jvm, target, TARGET_MUST_BE_NAMED, err))
        return false;
    if (!json)
        printf("%d:\n", jvm.process.pid);
    VECTOR_FOREACH (command, commands)
        if (!run_command(&jvm, *command, err))
            return false;
    return true;
}

static int run_on_all(struct arena *arena, const struct word_list *commands)
{
    struct error err;
    struct found_jvms jvms;
    if (!select_matching(arena, NULL, &jvms, &err))
        return tool_fail(&err);
    int status = EXIT_SUCCESS;
    for (size_t i = 0; i < jvms.count; i++)
        if (!run_commands(arena_format(arena, "%d", jvms.items[i].pid), commands, &err))
            status = tool_fail(&err);
    return tool_finish() | status;
}

/* One command a line, up to a line that says "stop". Lines that are empty or start with # are passed over. */
static void split_commands(char *text, struct word_list *commands)
{
    for (char *line; (line = strsep(&text, "\r\n"));) {
        line += strspn(line, " \t");
        for (size_t length = strlen(line); length && strchr(" \t", line[length - 1]);)
            line[--length] = '\0';
        if (strcmp(line, "stop") == 0)
            return;
        if (*line && *line != '#')
            VECTOR_PUSH(commands, line);
    }
}

static bool read_commands(struct arena *arena, struct word_list *commands, struct error *err)
{
    AUTO_FREE char *text = tool_read_text(command_file, 16 * MIB, err);
    if (text)
        split_commands(arena_strdup(arena, text), commands);
    return text;
}

static char *join_words(struct arena *arena, char **words)
{
    size_t size = 1;
    for (char **word = words; *word; word++)
        size += strlen(*word) + 1;
    char *text = arena_alloc(arena, size), *at = text;
    for (; *words; words++)
        at = stpcpy(stpcpy(at, *words), " ");
    return text;
}

int main(int argc, char **argv)
{
    struct operands operands = options_parse(&command_line, argc, argv);
    SCOPED_ARENA(arena);
    struct error err;
    if (list && (operands.count || command_file))
        tool_usage_error("-l takes no target or command");
    if (!operands.count && command_file)
        tool_usage_error("name the JVM that is to get the commands");
    if (!operands.count)
        return list_jvms(&arena, &err) ? tool_finish() : tool_fail(&err);

    char **words = operands.words + 1;
    if (*words && strcmp(*words, "-f") == 0) {
        if (!(command_file = words[1]))
            tool_usage_error("-f needs a value: FILE");
        words += 2;
    }
    if (command_file && *words)
        tool_usage_error("give either a command or -f, not both");
    AUTO_FREE struct word_list commands = { 0 };
    if (*words)
        split_commands(join_words(&arena, words), &commands);
    else if (!command_file)
        VECTOR_PUSH(&commands, "help");
    else if (!read_commands(&arena, &commands, &err))
        return tool_fail(&err);

    if (commands.count == 0)
        tool_usage_error("%s holds no command", command_file ? command_file : "the command line");

    if (strcmp(operands.words[0], "0") == 0)
        return run_on_all(&arena, &commands);
    return run_commands(operands.words[0], &commands, &err) ? tool_finish() : tool_fail(&err);
}
