#include "vm/service/operations.h"

#include "agent/base/output_file.h"
#include "vm/platform/flags.h"
#include "vm/service/heap_inspection.h"
#include "vm/service/java_commands.h"
#include "vm/service/thread_dump.h"

typedef bool operation(const char *const *arguments, FILE *out, struct error *err);

/* Runs a diagnostic command on values that need no parsing. */
#define RUN_COMMAND(name, ...) \
    command_find(name)->run(&(struct command_call){ NULL, out, { __VA_ARGS__ } }, err)

static bool jcmd(const char *const *arguments, FILE *out, struct error *err)
{
    return command_run(NULL, arguments[0], out, err);
}

static bool thread_dump(const char *const *arguments, FILE *out, struct error *err)
{
    struct thread_report_options options = { strchr(arguments[0], 'l'), strchr(arguments[0], 'e'),
                                             strcmp(arguments[1], ATTACH_VERBATIM_NAMES) == 0 };
    return thread_dump_write(NULL, options, out, err);
}

/* "true" when garbage is wanted too, or NULL. */
static const char *includes_garbage(const char *argument, const char *name, struct error *err)
{
    if (strcmp(argument, "-all") == 0)
        return "true";
    if (!*argument || strcmp(argument, "-live") == 0)
        return "false";
    error_set(err, "Invalid argument to %s operation: %s", name, argument);
    return NULL;
}

static bool dump_heap(const char *const *arguments, FILE *out, struct error *err)
{
    if (!*arguments[0])
        return error_set(err, "No dump file specified");
    const char *all = includes_garbage(arguments[1], "dumpheap", err);
    return all &&
           RUN_COMMAND("GC.heap_dump", arguments[0], all, *arguments[2] ? arguments[2] : NULL, "false");
}

static bool inspect_heap(const char *const *arguments, FILE *out, struct error *err)
{
    const char *all = includes_garbage(arguments[0], "inspectheap", err), *path = arguments[1];
    if (!all || !*path)
        return all && RUN_COMMAND("GC.class_histogram", all);
    CLEANUP(output_file_discard) struct output_file file = { 0 };
    if (!output_file_open(&file, path, true, err))
        return false;
    if (!heap_inspection_histogram(NULL, strcmp(all, "false") == 0, NULL, file.stream, err) ||
        !output_file_commit(&file, err))
        return false;
    fprintf(out, "Heap inspection file created: %s\n", path);
    return true;
}

static bool properties(UNUSED const char *const *arguments, FILE *out, struct error *err)
{
    return RUN_COMMAND("VM.system_properties");
}

static bool agent_properties(UNUSED const char *const *arguments, FILE *out, struct error *err)
{
    return command_agent_properties(&(struct command_call){ .out = out }, err);
}

static bool print_flag(const char *const *arguments, FILE *out, UNUSED struct error *err)
{
    const struct flag *flag = flag_find(arguments[0]);
    if (flag)
        flag_print_as_option(flag, out);
    else
        fprintf(out, "no such flag '%s'", arguments[0]);
    fputc('\n', out);
    return true;
}

static bool set_flag(const char *const *arguments, FILE *out, struct error *err)
{
    return RUN_COMMAND("VM.set_flag", arguments[0], arguments[1]);
}

static bool data_dump(UNUSED const char *const *arguments, UNUSED FILE *out, UNUSED struct error *err)
{
    thread_dump_print();
    return true;
}

static bool load_agent(UNUSED const char *const *arguments, UNUSED FILE *out, struct error *err)
{
    return error_set(err, "cjvm cannot load agents: it has no JVMTI");
}

static const struct {
    const char *name;
    operation *run;
} operations[] = {
    { "agentProperties", agent_properties },
    { "datadump", data_dump },
    { "dumpheap", dump_heap },
    { "inspectheap", inspect_heap },
    { "jcmd", jcmd },
    { "load", load_agent },
    { "printflag", print_flag },
    { "properties", properties },
    { "setflag", set_flag },
    { "threaddump", thread_dump },
};

enum attach_status operation_run(const struct attach_request *request, FILE *out)
{
    struct error error;
    error_set(&error, "Operation %s not recognized!", request->operation);
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (strcmp(operations[i].name, request->operation) == 0 &&
            operations[i].run(request->arguments, out, &error))
            return ATTACH_OK;
    fprintf(out, "%s\n", error.message);
    return ATTACH_FAILED;
}
