/* cjava is the JDK's own launcher library, libjli, told to load our VM. That gives it java's whole command
 * line, while the process keeps the name cjava. */
#include "agent/base/alloc.h"
#include "agent/format/jdk_release.h"
#include "tools/cjava/completion.h"

#include <dlfcn.h>
#include <err.h>
#include <libgen.h>
#include <string.h>

#define CHOOSE_VM "-XXaltjvm="

/* libjli installs no header, so what we use of it is declared here. */
struct jli_list {
    char **elements;
    size_t size, capacity;
};

/*  result, name, parameters */
#define JLI_FUNCTIONS(X)                                                                                \
    X(struct jli_list *, List_new, (size_t capacity))                                                   \
    X(void, List_add, (struct jli_list * list, char *element))                                          \
    X(void, InitArgProcessing, (bool is_tool, bool no_argument_files))                                  \
    X(bool, AddArgsFromEnvVar, (struct jli_list * list, const char *variable))                          \
    X(struct jli_list *, PreprocessArg, (const char *argument, bool expand_source_option))              \
    X(int, GetAppArgIndex, (void))                                                                      \
    X(int, Launch,                                                                                      \
      (int argc, char **argv, int tool_argc, const char **tool_argv, int class_path_count,              \
       const char **class_path, const char *full_version, const char *dot_version, const char *program, \
       const char *launcher, bool is_tool, bool class_path_wildcards, bool windowed, int unused))

struct jli {
#define X(result, name, parameters) result(*name) parameters;
    JLI_FUNCTIONS(X)
#undef X
};

static struct jli load_jli(const struct jdk_home *jdk)
{
    AUTO_FREE char *path = must_format("%s/lib/libjli.so", jdk->path);
    /* Global, because the VM finds java.home by looking up JLI_Launch. */
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    if (!library)
        errx(EXIT_FAILURE, "%s", dlerror());
    struct jli jli;
#define X(result, name, parameters)                 \
    if (!(jli.name = dlsym(library, "JLI_" #name))) \
        errx(EXIT_FAILURE, "%s", dlerror());
    JLI_FUNCTIONS(X)
#undef X
    return jli;
}

/* The program is PREFIX/bin/cjava, and the VM is in PREFIX/lib/cjvm. */
static char *option_for_our_vm(void)
{
    AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        err(EXIT_FAILURE, "/proc/self/exe");
    return must_format(CHOOSE_VM "%s/lib/cjvm", dirname(dirname(program)));
}

/* Puts JDK_JAVA_OPTIONS first, and the contents of each @file in its place. */
static struct jli_list *expand_arguments(const struct jli *jli, int argc, char **argv)
{
    struct jli_list *all = jli->List_new(argc);
    jli->List_add(all, argv[0]);
    jli->InitArgProcessing(false, false);
    jli->AddArgsFromEnvVar(all, "JDK_JAVA_OPTIONS");
    for (int i = 1; i < argc; i++) {
        struct jli_list *expansion = jli->PreprocessArg(argv[i], true);
        if (!expansion)
            jli->List_add(all, argv[i]);
        for (size_t j = 0; expansion && j < expansion->size; j++)
            jli->List_add(all, expansion->elements[j]);
    }
    return all;
}

static bool chooses_a_vm(const char *option)
{
    return !strcmp(option, "-server") || !strcmp(option, "-client") || !strcmp(option, "-zero") ||
           !strcmp(option, "-dcevm") || !strncmp(option, CHOOSE_VM, strlen(CHOOSE_VM));
}

/* The last choice of VM wins, so a launch script's -server would silently run HotSpot. */
static struct jli_list *with_only_our_vm(const struct jli *jli, const struct jli_list *given, char *our_vm)
{
    int program_arguments = jli->GetAppArgIndex();
    size_t options_end = program_arguments > 0 ? (size_t)program_arguments : given->size;
    struct jli_list *kept = jli->List_new(given->size + 2);
    jli->List_add(kept, given->elements[0]);
    jli->List_add(kept, our_vm);
    for (size_t i = 1; i < given->size; i++)
        if (i >= options_end || !chooses_a_vm(given->elements[i]))
            jli->List_add(kept, given->elements[i]);
    return kept;
}

int main(int argc, char **argv)
{
    cjava_complete_if_asked(argc, argv);
    struct jdk_home jdk;
    struct error error;
    if (!jdk_home_find(&jdk, CJVM_JDK, &error))
        errx(EXIT_FAILURE, "%s; install OpenJDK 17 (openjdk-17-jdk-headless), or set CJVM_JDK to its folder",
             error.message);
    struct jli jli = load_jli(&jdk);

    /* libjli starts this program again, with the finished arguments, when it changes LD_LIBRARY_PATH. */
    char *our_vm = option_for_our_vm();
    if (argc < 2 || strcmp(argv[1], our_vm) != 0) {
        struct jli_list *arguments = with_only_our_vm(&jli, expand_arguments(&jli, argc, argv), our_vm);
        argc = (int)arguments->size;
        jli.List_add(arguments, NULL);
        argv = arguments->elements;
    }
    return jli.Launch(argc, argv, 0, NULL, 0, NULL, jdk.version, "0.0", "java", "openjdk", false, true, false,
                      0);
}
