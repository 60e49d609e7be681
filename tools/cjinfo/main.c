#include "agent/readers/text/replies.h"
#include "agent/report/text.h"
#include "tools/cjinfo/sections.h"
#include "tools/common/options.h"
#include "tools/common/subject.h"
#include "tools/common/tool.h"

#include <string.h>

static const char *flag_argument;
static bool want_flags, want_properties, json;

static const struct command_line command_line = {
    .usage = "[-flags] [-sysprops] [--json] [TARGET]\n-flag NAME [--json] [TARGET]\n-flag "
             "+NAME|-NAME|NAME=VALUE TARGET",
    .summary = "Shows a JVM's system properties, flags and arguments, or sets a manageable flag.",
    .options =
        (const struct option_row[]){
            { "-flags", .help = "only the flags that differ from their defaults", .flag = &want_flags },
            { "-sysprops", .help = "only the system properties", .flag = &want_properties },
            { "-flag", "FLAG", "show the flag NAME, or set it with +NAME, -NAME or NAME=VALUE",
              .text = &flag_argument },
            ROUTE_OPTIONS,
            { "--json", .help = "write JSON", .flag = &json },
            TIMEOUT_OPTION,
            { 0 },
        },
    .notes = TARGET_HELP,
    .max_operands = 1,
    .complete_operand = complete_target,
};

static bool is_assignment(const char *argument)
{
    return argument && (*argument == '+' || *argument == '-' || strchr(argument, '='));
}

static bool find_flag(struct subject *subject, const char *name, struct arena *arena,
                      const struct model_flag **flag, struct error *err)
{
    struct model_flags flags;
    if (!subject_flags(subject, arena, &flags, err))
        return false;
    *flag = model_flags_find(&flags, name);
    if (*flag || subject->by_memory)
        return *flag || error_set(err, "the JVM has no flag '%s'", name);
    pid_t pid = subject->jvm.process.pid;
    return error_set(err, "JVM %d has no flag '%s'; cjcmd %d VM.flags -all lists them", pid, name, pid);
}

/* A number stays text when JSON's integers cannot hold it. */
static json_t *flag_json(const struct model_flag *flag)
{
    json_t *value = flag->type == MODEL_FLAG_TEXT ? NULL : json_loads(flag->value, JSON_DECODE_ANY, NULL);
    return value ? value : text_json(flag->value);
}

static bool show_flag(struct subject *subject, const char *name, struct arena *arena, struct error *err)
{
    const struct model_flag *flag;
    if (!find_flag(subject, name, arena, &flag, err))
        return false;
    if (json) {
        json_write(stdout, json_pack("{s{so}}", "flags", text_harmless(arena, name), flag_json(flag)), false);
    } else {
        write_flag(stdout, flag);
        putchar('\n');
    }
    return true;
}

/* JVMs differ in what they make of a value of the wrong type, and some take its first digits. */
static bool check_value(const struct model_flag *flag, const char **value, struct error *err)
{
    if (flag->type == MODEL_FLAG_NUMBER && (!**value || (*value)[strspn(*value, "-.0123456789")]))
        return error_set(err, "%s takes a plain number, as in %s=%s", flag->name, flag->name, flag->value);
    if (flag->type != MODEL_FLAG_BOOLEAN)
        return true;
    *value = strcmp(*value, "true") == 0 ? "1" : strcmp(*value, "false") == 0 ? "0" : *value;
    return strcmp(*value, "1") == 0 || strcmp(*value, "0") == 0 ||
           error_set(err, "%s is a switch; set it with +%s or -%s", flag->name, flag->name, flag->name);
}

static bool set_flag(struct subject *subject, struct arena *arena, struct error *err)
{
    const char *equals = strchr(flag_argument, '=');
    const char *name =
        equals ? arena_strndup(arena, flag_argument, equals - flag_argument) : flag_argument + 1;
    const char *value = equals ? equals + 1 : *flag_argument == '+' ? "1" : "0";
    const struct model_flag *flag;
    if (!find_flag(subject, name, arena, &flag, err))
        return false;
    if (!equals && flag->type != MODEL_FLAG_BOOLEAN)
        return error_set(err, "%s is not a switch; set it with %s=VALUE", name, name);
    return check_value(flag, &value, err) &&
           query_send(&subject->jvm, &(struct attach_request){ "setflag", { name, value } }, arena, err) &&
           (!json || show_flag(subject, name, arena, err));
}

/* Sets `text` to the JVM's reply, or to NULL when its memory is to be read instead. */
static bool ask(struct subject *subject, const char *command, struct arena *arena, const char **text,
                struct error *err)
{
    *text = subject->by_memory ? NULL : query_command(&subject->jvm, command, arena, err);
    return *text || subject->by_memory || subject_fall_back(subject, err);
}

static bool read_properties(struct subject *subject, struct arena *arena, struct model_properties *properties,
                            struct error *err)
{
    bool read = subject_pause(subject, tool_timeout, err) &&
                (!reader_is_collecting(subject->reader) ||
                 error_set(err, "the JVM is in the middle of a collection; -flags still works")) &&
                reader_properties(subject->reader, arena, properties, err);
    return subject_resume(subject, read, err);
}

static bool add_properties(struct subject *subject, json_t *report, struct arena *arena, struct error *err)
{
    const char *text;
    struct model_properties properties;
    if (!ask(subject, "VM.system_properties", arena, &text, err) ||
        (!text && !read_properties(subject, arena, &properties, err)))
        return false;
    if (text)
        properties = reply_parse_properties(text, arena);
    json_t *values = json_object();
    for (size_t i = 0; i < properties.count; i++) {
        json_auto_t *key = text_json(properties.items[i].key);
        json_object_setn_new(values, json_string_value(key), json_string_length(key),
                             text_json(properties.items[i].value));
    }
    json_object_set_new(report, "properties", values);
    return true;
}

static bool add_flags(struct subject *subject, json_t *report, struct arena *arena, struct error *err)
{
    struct model_flags flags;
    if (!subject_flags(subject, arena, &flags, err))
        return false;
    json_t *values = json_object();
    for (const struct model_flag *flag = flags.items; flag < flags.items + flags.count; flag++)
        if (!flag->is_default)
            json_object_set_new(values, text_harmless(arena, flag->name), flag_json(flag));
    json_object_set_new(report, "flags", values);
    return true;
}

static bool show_json(struct subject *subject, bool all, struct arena *arena, struct error *err)
{
    json_auto_t *report = json_object();
    if (((all || want_properties) && !add_properties(subject, report, arena, err)) ||
        ((all || want_flags) && !add_flags(subject, report, arena, err)))
        return false;
    if (all) {
        struct model_identity identity;
        if (tool_route.core && !reader_identity(subject->reader, arena, &identity, err))
            return false;
        struct launch launch = tool_route.core ? (struct launch){ .command = identity.command,
                                                                  .vm_arguments = identity.vm_arguments }
                                               : jvm_launch(&subject->jvm, arena);
        json_object_set_new(report, "vm_arguments", text_json(launch.vm_arguments));
        json_object_set_new(report, "command", text_json(launch.command));
    }
    json_write(stdout, json_incref(report), false);
    return true;
}

typedef bool section_writer(struct subject *subject, const char *title, struct arena *arena,
                            struct error *err);

static bool properties_from_memory(struct subject *subject, const char *title, struct arena *arena,
                                   struct error *err)
{
    struct model_properties properties;
    if (!read_properties(subject, arena, &properties, err))
        return false;
    fputs(title, stdout);
    write_properties(stdout, &properties);
    return true;
}

static bool flags_from_memory(struct subject *subject, const char *title, struct arena *arena,
                              struct error *err)
{
    struct model_flags flags;
    if (!subject_flags(subject, arena, &flags, err))
        return false;
    fputs(title, stdout);
    write_flags(stdout, &flags);
    return true;
}

static bool arguments_from_memory(struct subject *subject, const char *title, struct arena *arena,
                                  struct error *err)
{
    struct model_identity identity;
    if (!reader_identity(subject->reader, arena, &identity, err))
        return false;
    fputs(title, stdout);
    write_arguments(stdout, &identity);
    return true;
}

static bool show_section(struct subject *subject, const char *title, const char *command,
                         section_writer *from_memory, struct arena *arena, struct error *err)
{
    const char *text;
    if (!ask(subject, command, arena, &text, err))
        return false;
    if (!text)
        return from_memory(subject, title, arena, err);
    fputs(title, stdout);
    text_write_lines(stdout, text, strlen(text));
    return true;
}

static bool show(struct subject *subject, struct arena *arena, struct error *err)
{
    bool all = !want_flags && !want_properties;
    if (json)
        return show_json(subject, all, arena, err);
    if ((all || want_properties) && !show_section(subject, "Java System Properties:\n",
                                                  "VM.system_properties", properties_from_memory, arena, err))
        return false;
    if ((all || want_flags) &&
        !show_section(subject, all || want_properties ? "\nVM Flags:\n" : "VM Flags:\n", "VM.flags",
                      flags_from_memory, arena, err))
        return false;
    return !all || show_section(subject, "\n", "VM.command_line", arguments_from_memory, arena, err);
}

int main(int argc, char **argv)
{
    struct operands operands = options_parse(&command_line, argc, argv);
    if (flag_argument && (want_flags || want_properties))
        tool_usage_error("-flag cannot be combined with -flags or -sysprops");
    bool sets = is_assignment(flag_argument);
    if (sets && route_is_memory())
        tool_usage_error("only the JVM can set a flag, so that goes with neither -F nor --core");
    SCOPED_ARENA(arena);
    struct error err;
    CLEANUP(subject_close) struct subject subject;
    bool done = subject_select(&subject, operands.words[0],
                               sets ? TARGET_MUST_BE_NAMED : TARGET_MAY_BE_IMPLIED, &err) &&
                (sets            ? set_flag(&subject, &arena, &err)
                 : flag_argument ? show_flag(&subject, flag_argument, &arena, &err)
                                 : show(&subject, &arena, &err));
    return done ? tool_finish() : tool_fail(&err);
}
