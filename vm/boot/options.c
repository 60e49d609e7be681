#include "vm/boot/options.h"

#include "vm/boot/inert_flags.h"
#include "vm/boot/option_list.h"
#include "vm/platform/arguments.h"
#include "vm/platform/log.h"

#include <inttypes.h>
#include <string.h>

#define LACKS "cjvm does not support %s: "
#define SMALLEST_STACK_KIB 136
#define DEFAULT_STACK_KIB 1024

struct parser {
    struct option option; /* the one being read */
    const char *tail;     /* what follows its rule's prefix */
    const char *detail;   /* its rule's */
    bool ignore_unknown;
    char *missing_collector; /* one that was asked for */
    const char *gc_log_file;
    struct error *err;
};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool set_flag(struct parser *parser, const char *name, const char *value)
{
    return flag_set(flag_find(name), value, parser->option.origin, parser->err);
}

static bool accept_silently(UNUSED struct parser *parser)
{
    return true;
}

static bool accept_with_warning(struct parser *parser)
{
    vm_warning("Ignoring option %s; %s", parser->option.text, parser->detail);
    return true;
}

static bool refuse(struct parser *parser)
{
    return error_set(parser->err, LACKS "%s", parser->option.text, parser->detail);
}

static bool turn_on(struct parser *parser)
{
    return set_flag(parser, parser->detail, "true");
}

static bool set_property(struct parser *parser)
{
    const char *equals = strchrnul(parser->tail, '=');
    AUTO_FREE char *key = must_strndup(parser->tail, equals - parser->tail);
    property_set(key, *equals ? equals + 1 : "");
    return true;
}

static bool set_module_property(struct parser *parser)
{
    property_set(parser->detail, parser->tail);
    return true;
}

static void add_numbered_property(const char *prefix, const char *value)
{
    for (unsigned number = 0;; number++) {
        AUTO_FREE char *key = must_format("%s.%u", prefix, number);
        if (!property_get(key)) {
            property_set(key, value);
            return;
        }
    }
}

static bool add_module_property(struct parser *parser)
{
    add_numbered_property(parser->detail, parser->tail);
    return true;
}

static bool patch_module(struct parser *parser)
{
    if (!strchr(parser->tail, '='))
        return error_set(parser->err, "Missing '=' after module name in %s", parser->option.text);
    return add_module_property(parser);
}

static bool enable_preview(UNUSED struct parser *parser)
{
    vm_arguments.enable_preview = true;
    return true;
}

static bool append_to_boot_class_path(struct parser *parser)
{
    AUTO_FREE char *earlier = (char *)vm_arguments.boot_class_path_append;
    vm_arguments.boot_class_path_append =
        must_format("%s%s%s", earlier ?: "", earlier ? ":" : "", parser->tail);
    property_set("jdk.boot.class.path.append", vm_arguments.boot_class_path_append);
    return true;
}

/* The options of this family that enable begin with "-e". */
static bool enables_assertions(const struct parser *parser)
{
    return parser->option.text[1] == 'e';
}

static bool set_user_assertions(struct parser *parser)
{
    vm_arguments.user_assertions = enables_assertions(parser);
    return true;
}

static bool set_system_assertions(struct parser *parser)
{
    vm_arguments.system_assertions = enables_assertions(parser);
    return true;
}

static bool add_assertion_rule(struct parser *parser)
{
    size_t length = strlen(parser->tail), dots = strlen("...");
    bool is_package = length >= dots && strcmp(parser->tail + length - dots, "...") == 0;
    char *name = must_strndup(parser->tail, is_package ? length - dots : length);
    VECTOR_PUSH(&vm_arguments.assertion_rules,
                (struct assertion_rule){ name, is_package, enables_assertions(parser) });
    return true;
}

static bool read_size(struct parser *parser, uint64_t least, uint64_t *size)
{
    return (flag_parse_size(parser->tail, size) && *size >= least) ||
           error_set(parser->err, "Invalid %s size: %s", parser->detail, parser->option.text);
}

static bool set_max_heap(struct parser *parser)
{
    uint64_t size;
    return read_size(parser, 1, &size) && set_flag(parser, "MaxHeapSize", parser->tail);
}

static bool set_initial_heap(struct parser *parser)
{
    uint64_t size;
    return read_size(parser, 0, &size) && set_flag(parser, "InitialHeapSize", parser->tail) &&
           set_flag(parser, "MinHeapSize", parser->tail);
}

static bool set_young_size(struct parser *parser)
{
    uint64_t size;
    return read_size(parser, 1, &size) && set_flag(parser, "NewSize", parser->tail) &&
           set_flag(parser, "MaxNewSize", parser->tail);
}

static bool set_stack_size(struct parser *parser)
{
    uint64_t size;
    if (!read_size(parser, 0, &size))
        return false;
    if (size > GIB)
        return error_set(parser->err,
                         "Invalid thread stack size: %s\nThe specified size exceeds the maximum "
                         "representable size.",
                         parser->option.text);
    AUTO_FREE char *kibibytes = must_format("%" PRIu64, align_up(size, KIB) / KIB);
    return set_flag(parser, "ThreadStackSize", kibibytes);
}

/* The detail holds the values of the two flags. */
static bool set_verification(struct parser *parser)
{
    return set_flag(parser, "BytecodeVerificationLocal", parser->detail[0] == '+' ? "true" : "false") &&
           set_flag(parser, "BytecodeVerificationRemote", parser->detail[1] == '+' ? "true" : "false");
}

static bool keep_classes(struct parser *parser)
{
    return set_flag(parser, "ClassUnloading", "false");
}

/* The older spelling of a RAMPercentage flag, which container scripts still use. */
static bool set_ram_fraction(struct parser *parser)
{
    uint64_t parts;
    if (!flag_parse_size(parser->tail, &parts) || parts == 0)
        return error_set(parser->err, "Improperly specified VM option '%s'",
                         parser->option.text + strlen("-XX:"));
    AUTO_FREE char *percentage = must_format("%f", 100 / (double)parts);
    return set_flag(parser, parser->detail, percentage);
}

static bool set_tenuring_threshold(struct parser *parser)
{
    return set_flag(parser, "MaxTenuringThreshold", parser->detail);
}

static bool configure_log(struct parser *parser)
{
    return log_configure(parser->detail ?: parser->tail, parser->err) ||
           error_wrap(parser->err, "Invalid -Xlog option '%s'", parser->option.text);
}

static bool explain_log(UNUSED struct parser *parser)
{
    log_print_help();
    exit(EXIT_SUCCESS);
}

static bool set_gc_log_file(struct parser *parser)
{
    parser->gc_log_file = parser->tail;
    return true;
}

static bool set_exit_hook(struct parser *parser)
{
    vm_arguments.exit_hook = parser->option.extra;
    return true;
}

static bool set_abort_hook(struct parser *parser)
{
    vm_arguments.abort_hook = parser->option.extra;
    return true;
}

static bool set_vfprintf_hook(struct parser *parser)
{
    vm_arguments.vfprintf_hook = parser->option.extra;
    return true;
}

static bool read_foreign_flag(struct parser *parser, const char *name, const char *value)
{
    bool off = value && (strcmp(value, "false") == 0 || strcmp(value, "off") == 0);
    switch (foreign_flag_kind(name)) {
    case FOREIGN_INERT:
        return true;
    case FOREIGN_COLLECTOR:
        if (!off) {
            free(parser->missing_collector);
            parser->missing_collector = must_strdup(name);
        }
        return true;
    case FOREIGN_MISSING:
        return off || error_set(parser->err, LACKS "it lacks that function", parser->option.text);
    default:
        return parser->ignore_unknown || error_set(parser->err, "Unrecognized VM option '%s'",
                                                   parser->tail + strspn(parser->tail, "+-"));
    }
}

static bool read_flag(struct parser *parser)
{
    const char *text = parser->tail;
    bool has_sign = *text == '+' || *text == '-';
    const char *name_end = strchrnul(text, '=');
    /* Flight recording also takes its settings after a colon. */
    AUTO_FREE char *name = must_strndup(text + has_sign, strcspn(text + has_sign, "=:"));
    const char *value = has_sign ? (*text == '+' ? "true" : "false") : *name_end ? name_end + 1 : NULL;
    struct flag *flag = flag_find(name);
    if (!flag)
        return read_foreign_flag(parser, name, value);
    if (has_sign != (flag->representation == FLAG_AS_BOOL))
        return error_set(parser->err, "%s VM option '%s'",
                         has_sign ? "Unexpected +/- setting in" : "Missing +/- setting for", text + has_sign);
    if (!value || text[has_sign + strlen(name)] != (has_sign ? '\0' : '='))
        return error_set(parser->err, "Improperly specified VM option '%s'", text + has_sign);
    return flag_set(flag, value, parser->option.origin, parser->err);
}

#define NO_AGENTS "it has no JVMTI, so it loads no agent or debugger"

/* A pattern that ends in * takes a tail. The first rule that matches counts. */
static const struct rule {
    const char *pattern;
    bool (*read)(struct parser *parser);
    const char *detail;
} rules[] = {
    { "-Djava.ext.dirs=", accept_silently },
    { "-Djava.ext.dirs=*", refuse, "Java 9 removed it; use -classpath" },
    { "-D*", set_property },
    { "-XX:MaxRAMFraction=*", set_ram_fraction, "MaxRAMPercentage" },
    { "-XX:MinRAMFraction=*", set_ram_fraction, "MinRAMPercentage" },
    { "-XX:InitialRAMFraction=*", set_ram_fraction, "InitialRAMPercentage" },
    { "-XX:+AlwaysTenure", set_tenuring_threshold, "0" },
    { "-XX:+NeverTenure", set_tenuring_threshold, "16" },
    { "-XX:*", read_flag },

    { "-Xmx*", set_max_heap, "maximum heap" },
    { "-Xms*", set_initial_heap, "initial heap" },
    { "-Xmn*", set_young_size, "initial young generation" },
    { "-Xss*", set_stack_size, "thread stack" },
    { "-Xnoclassgc", keep_classes },

    { "--add-modules=*", add_module_property, "jdk.module.addmods" },
    { "--add-reads=*", add_module_property, "jdk.module.addreads" },
    { "--add-exports=*", add_module_property, "jdk.module.addexports" },
    { "--add-opens=*", add_module_property, "jdk.module.addopens" },
    { "--enable-native-access=*", add_module_property, "jdk.module.enable.native.access" },
    { "--patch-module=*", patch_module, "jdk.module.patch" },
    { "--limit-modules=*", set_module_property, "jdk.module.limitmods" },
    { "--module-path=*", set_module_property, "jdk.module.path" },
    { "--upgrade-module-path=*", set_module_property, "jdk.module.upgrade.path" },
    { "--illegal-access=*", accept_with_warning, "support was removed in 17.0" },
    { "--enable-preview", enable_preview },
    { "-Xbootclasspath/a:*", append_to_boot_class_path },
    { "-Xbootclasspath*", refuse, "Java 9 removed it; use --patch-module or -Xbootclasspath/a" },

    { "-ea", set_user_assertions },
    { "-da", set_user_assertions },
    { "-enableassertions", set_user_assertions },
    { "-disableassertions", set_user_assertions },
    { "-ea:*", add_assertion_rule },
    { "-da:*", add_assertion_rule },
    { "-enableassertions:*", add_assertion_rule },
    { "-disableassertions:*", add_assertion_rule },
    { "-esa", set_system_assertions },
    { "-dsa", set_system_assertions },
    { "-enablesystemassertions", set_system_assertions },
    { "-disablesystemassertions", set_system_assertions },

    { "-Xverify", set_verification, "++" },
    { "-Xverify:all", set_verification, "++" },
    { "-Xverify:remote", set_verification, "-+" },
    { "-Xverify:none", set_verification, "--" },
    { "-Xrs", turn_on, "ReduceSignalUsage" },

    { "-Xlog:help", explain_log },
    { "-Xlog", configure_log, "all" },
    { "-Xlog:*", configure_log },
    { "-Xloggc:*", set_gc_log_file },
    { "-verbose", configure_log, "class+load,class+unload" },
    { "-verbose:class", configure_log, "class+load,class+unload" },
    { "-verbose:gc", configure_log, "gc" },
    { "-verbose:module", configure_log, "module+load" },
    { "-verbose:jni", configure_log, "jni+resolve" },

    { "-Xint", accept_silently },
    { "-Xmixed", accept_silently },
    { "-Xcomp", accept_silently },
    { "-Xbatch", accept_silently },
    { "-Xshare:off", accept_silently },
    { "-Xshare:auto", accept_silently },
    { "-Xshare:on", accept_silently },
    { "-Xdebug", accept_silently },
    { "-Xnoagent", accept_silently },
    { "-Xfuture", set_verification, "++" },
    { "-Xcheck:jni", accept_with_warning, "this VM has no further checks of JNI calls" },
    { "-Xshare:dump", refuse, "it has no class data sharing" },
    { "-javaagent:*", refuse, NO_AGENTS },
    { "-agentlib:*", refuse, NO_AGENTS },
    { "-agentpath:*", refuse, NO_AGENTS },
    { "-Xrun*", refuse, NO_AGENTS },

    { "exit", set_exit_hook },
    { "abort", set_abort_hook },
    { "vfprintf", set_vfprintf_hook },
};

static bool read_option(struct parser *parser)
{
    const char *text = parser->option.text;
    for (const struct rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
        size_t length = strcspn(rule->pattern, "*");
        if (strncmp(text, rule->pattern, length) != 0 || (text[length] && !rule->pattern[length]))
            continue;
        parser->tail = text + length;
        parser->detail = rule->detail;
        return rule->read(parser);
    }
    return parser->ignore_unknown || error_set(parser->err, "Unrecognized option: %s", text);
}

static bool is_worth_reporting(const char *option)
{
    return option[0] == '-' && !starts_with(option, "-Djava.class.path") &&
           !starts_with(option, "-Dsun.java.command") && !starts_with(option, "-Dsun.java.launcher");
}

/* Java 8's flags for the collector's log. */
static bool configure_gc_log(const struct parser *parser)
{
    bool pauses = vm_flags.PrintGC || parser->gc_log_file;
    if (!pauses && !vm_flags.PrintGCDetails && !vm_flags.PrintTenuringDistribution)
        return true;
    AUTO_FREE char *output = parser->gc_log_file ? must_format("file=\"%s\"", parser->gc_log_file) : NULL;
    AUTO_FREE char *text = must_format("%s%s:%s:%suptime,level,tags", vm_flags.PrintGCDetails ? "gc*" : "gc",
                                       vm_flags.PrintTenuringDistribution ? ",gc+age=trace" : "",
                                       output ?: "", vm_flags.PrintGCDateStamps ? "time," : "");
    return log_configure(text, parser->err);
}

static void substitute_collector(const char *missing)
{
    if (!vm_flags.UseSerialGC && !vm_flags.UseParallelGC)
        FLAG_SET_ERGONOMIC(UseParallelGC, true);
    vm_warning("-XX:+%s is not available; the %s collector runs instead", missing,
               vm_flags.UseParallelGC ? "Parallel" : "Serial");
}

static bool draw_conclusions(const struct parser *parser)
{
    if (parser->missing_collector)
        substitute_collector(parser->missing_collector);
    if (vm_flags.ThreadStackSize == 0)
        FLAG_SET_ERGONOMIC(ThreadStackSize, DEFAULT_STACK_KIB);
    if (vm_flags.ThreadStackSize < SMALLEST_STACK_KIB)
        return error_set(parser->err,
                         "The Java thread stack size specified is too small. Specify at least %dk",
                         SMALLEST_STACK_KIB);
    if (FLAG_IS_GIVEN(MaxDirectMemorySize)) {
        AUTO_FREE char *size = must_format("%" PRIu64, vm_flags.MaxDirectMemorySize);
        property_set("sun.nio.MaxDirectMemorySize", size);
    }
    return flags_check_together(parser->err) && configure_gc_log(parser);
}

/* The flag covers the options before it too. */
static bool ignores_unknown_options(const option_list *options)
{
    bool ignores = false;
    VECTOR_FOREACH (option, options)
        if (starts_with(option->text, "-XX:") && option->text[4] &&
            strcmp(option->text + 5, "IgnoreUnrecognizedVMOptions") == 0)
            ignores = option->text[4] == '+';
    return ignores;
}

static bool read_options(struct parser *parser, const option_list *options, bool ignore_nonstandard)
{
    bool ignore_all = ignores_unknown_options(options);
    VECTOR_FOREACH (option, options) {
        parser->option = *option;
        bool nonstandard = starts_with(option->text, "-X") || option->text[0] == '_';
        parser->ignore_unknown = ignore_all || (ignore_nonstandard && nonstandard);
        if (!read_option(parser))
            return false;
        if (is_worth_reporting(option->text))
            VECTOR_PUSH(&vm_arguments.options, option->text);
    }
    return true;
}

bool options_parse(const JavaVMInitArgs *arguments, struct error *err)
{
    AUTO_FREE option_list options = { 0 };
    struct parser parser = { .err = err };
    bool parsed = option_list_gather(&options, arguments, err) &&
                  read_options(&parser, &options, arguments->ignoreUnrecognized) && draw_conclusions(&parser);
    free(parser.missing_collector);
    return parsed;
}

void options_print_flags(void)
{
    if (vm_flags.PrintCommandLineFlags)
        flags_print_changed(stdout);
    if (vm_flags.PrintFlagsFinal)
        flags_print_all(stdout);
    fflush(stdout);
}
