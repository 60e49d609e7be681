#include "agent/readers/text/replies.h"
#include "agent/report/text.h"
#include "tools/common/options.h"
#include "tools/common/query.h"
#include "tools/common/select.h"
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
            { "--json", .help = "write JSON", .flag = &json },
            TIMEOUT_OPTION,
            { 0 },
        },
    .notes = TARGET_HELP,
    .max_operands = 1,
};

static bool is_assignment(const char *argument)
{
    return argument && (*argument == '+' || *argument == '-' || strchr(argument, '='));
}

static bool find_flag(struct jvm *jvm, const char *name, struct arena *arena, const struct model_flag **flag,
                      struct error *err)
{
    struct model_flags flags;
    if (!query_flags(jvm, arena, &flags, err))
        return false;
    *flag = model_flags_find(&flags, name);
    return *flag || error_set(err, "JVM %d has no flag '%s'; cjcmd %d VM.flags -all lists them",
                              jvm->process.pid, name, jvm->process.pid);
}

/* A number stays text when JSON's integers cannot hold it. */
static json_t *flag_json(const struct model_flag *flag)
{
    json_t *value = flag->type == MODEL_FLAG_TEXT ? NULL : json_loads(flag->value, JSON_DECODE_ANY, NULL);
    return value ? value : text_json(flag->value);
}

static bool show_flag(struct jvm *jvm, const char *name, struct arena *arena, struct error *err)
{
    const struct model_flag *flag;
    if (!find_flag(jvm, name, arena, &flag, err))
        return false;
    if (json)
        json_write(stdout, json_pack("{s{so}}", "flags", text_harmless(arena, name), flag_json(flag)), false);
    else if (flag->type == MODEL_FLAG_BOOLEAN)
        printf("-XX:%c%s\n", strcmp(flag->value, "true") == 0 ? '+' : '-', text_harmless(arena, name));
    else
        printf("-XX:%s=%s\n", text_harmless(arena, name), text_harmless(arena, flag->value));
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

static bool set_flag(struct jvm *jvm, struct arena *arena, struct error *err)
{
    const char *equals = strchr(flag_argument, '=');
    const char *name =
        equals ? arena_strndup(arena, flag_argument, equals - flag_argument) : flag_argument + 1;
    const char *value = equals ? equals + 1 : *flag_argument == '+' ? "1" : "0";
    const struct model_flag *flag;
    if (!find_flag(jvm, name, arena, &flag, err))
        return false;
    if (!equals && flag->type != MODEL_FLAG_BOOLEAN)
        return error_set(err, "%s is not a switch; set it with %s=VALUE", name, name);
    return check_value(flag, &value, err) &&
           query_send(jvm, &(struct attach_request){ "setflag", { name, value } }, arena, err) &&
           (!json || show_flag(jvm, name, arena, err));
}

static bool add_properties(struct jvm *jvm, json_t *report, struct arena *arena, struct error *err)
{
    const char *text = query_command(jvm, "VM.system_properties", arena, err);
    if (!text)
        return false;
    struct model_properties properties = reply_parse_properties(text, arena);
    json_t *values = json_object();
    for (size_t i = 0; i < properties.count; i++) {
        json_auto_t *key = text_json(properties.items[i].key);
        json_object_setn_new(values, json_string_value(key), json_string_length(key),
                             text_json(properties.items[i].value));
    }
    json_object_set_new(report, "properties", values);
    return true;
}

static bool add_flags(struct jvm *jvm, json_t *report, struct arena *arena, struct error *err)
{
    struct model_flags flags;
    if (!query_flags(jvm, arena, &flags, err))
        return false;
    json_t *values = json_object();
    for (const struct model_flag *flag = flags.items; flag < flags.items + flags.count; flag++)
        if (!flag->is_default)
            json_object_set_new(values, text_harmless(arena, flag->name), flag_json(flag));
    json_object_set_new(report, "flags", values);
    return true;
}

static bool show_json(struct jvm *jvm, bool all, struct arena *arena, struct error *err)
{
    json_auto_t *report = json_object();
    if (((all || want_properties) && !add_properties(jvm, report, arena, err)) ||
        ((all || want_flags) && !add_flags(jvm, report, arena, err)))
        return false;
    if (all) {
        struct launch launch = jvm_launch(jvm, arena);
        json_object_set_new(report, "vm_arguments", text_json(launch.vm_arguments));
        json_object_set_new(report, "command", text_json(launch.command));
    }
    json_write(stdout, json_incref(report), false);
    return true;
}

static bool show_section(struct jvm *jvm, const char *title, const char *command, struct arena *arena,
                         struct error *err)
{
    const char *text = query_command(jvm, command, arena, err);
    if (!text)
        return false;
    fputs(title, stdout);
    text_write_lines(stdout, text, strlen(text));
    return true;
}

static bool show(struct jvm *jvm, struct arena *arena, struct error *err)
{
    bool all = !want_flags && !want_properties;
    if (json)
        return show_json(jvm, all, arena, err);
    if ((all || want_properties) &&
        !show_section(jvm, "Java System Properties:\n", "VM.system_properties", arena, err))
        return false;
    if ((all || want_flags) &&
        !show_section(jvm, all || want_properties ? "\nVM Flags:\n" : "VM Flags:\n", "VM.flags", arena, err))
        return false;
    return !all || show_section(jvm, "\n", "VM.command_line", arena, err);
}

int main(int argc, char **argv)
{
    struct operands operands = options_parse(&command_line, argc, argv);
    if (flag_argument && (want_flags || want_properties))
        tool_usage_error("-flag cannot be combined with -flags or -sysprops");
    bool sets = is_assignment(flag_argument);
    SCOPED_ARENA(arena);
    struct error err;
    CLEANUP(jvm_close) struct jvm jvm;
    bool done =
        select_jvm(&jvm, operands.words[0], sets ? TARGET_MUST_BE_NAMED : TARGET_MAY_BE_IMPLIED, &err) &&
        (sets            ? set_flag(&jvm, &arena, &err)
         : flag_argument ? show_flag(&jvm, flag_argument, &arena, &err)
                         : show(&jvm, &arena, &err));
    return done ? tool_finish() : tool_fail(&err);
}
