#include "agent/report/text.h"
#include "agent/target/discovery.h"
#include "tools/common/options.h"
#include "tools/common/tool.h"

#include <string.h>

static bool quiet, whole_name, with_arguments, with_vm_arguments, with_vm_flags, json;

static const struct command_line command_line = {
    .usage = "[-q] [-mlvV] [--json]",
    .summary = "Lists the running JVMs, in containers and of other users too.",
    .options =
        (const struct option_row[]){
            { "-q", .help = "only the pids", .flag = &quiet },
            { "-l", .help = "the main class with its package, or the jar with its path",
              .flag = &whole_name },
            { "-m", .help = "the program's arguments", .flag = &with_arguments },
            { "-v", .help = "the JVM's arguments", .flag = &with_vm_arguments },
            { "-V", .help = "the flags from a flags file", .flag = &with_vm_flags },
            { "--json", .help = "all of these, as JSON", .flag = &json },
            { 0 },
        },
};

static const char *program_arguments(const struct found_jvm *jvm)
{
    const char *space = strchr(jvm->launch.command, ' ');
    return space ? space + 1 : "";
}

static void print_part(bool wanted, const char *text)
{
    if (wanted && text && *text) {
        putchar(' ');
        text_write(stdout, text);
    }
}

static void print_jvm(struct arena *arena, const struct found_jvm *jvm)
{
    printf("%d", jvm->pid);
    if (!quiet) {
        print_part(true, launch_main(arena, jvm->launch.command, whole_name));
        print_part(with_arguments, program_arguments(jvm));
        print_part(with_vm_arguments, jvm->launch.vm_arguments);
        print_part(with_vm_flags, jvm->vm_flags);
    }
    putchar('\n');
}

static json_t *jvm_json(struct arena *arena, const struct found_jvm *jvm)
{
    return json_pack("{si si sI sb so so so so so so}", "pid", jvm->pid, "namespace_pid", jvm->ns_pid, "uid",
                     (json_int_t)jvm->uid, "accessible", jvm->accessible, "main",
                     text_json(launch_main(arena, jvm->launch.command, true)), "arguments",
                     text_json(program_arguments(jvm)), "vm_arguments", text_json(jvm->launch.vm_arguments),
                     "vm_flags", text_json(jvm->vm_flags), "vm_name", text_json(jvm->vm_name), "java_version",
                     text_json(jvm->java_version));
}

int main(int argc, char **argv)
{
    options_parse(&command_line, argc, argv);
    SCOPED_ARENA(arena);
    struct error err;
    struct found_jvms jvms;
    if (!discover_jvms(&arena, &jvms, &err))
        return tool_fail(&err);
    if (json) {
        json_t *list = json_array();
        for (size_t i = 0; i < jvms.count; i++)
            json_array_append_new(list, jvm_json(&arena, &jvms.items[i]));
        json_write(stdout, list, false);
    } else {
        for (size_t i = 0; i < jvms.count; i++)
            print_jvm(&arena, &jvms.items[i]);
    }
    return tool_finish();
}
