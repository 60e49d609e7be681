#include "tools/cjavap/print.h"
#include "tools/common/options.h"
#include "tools/common/tool.h"

#include <stdio.h>
#include <unistd.h>

static struct print_options options;
static struct search_path search;
static const char *class_path, *visibility;
static bool json;

static const struct command_line command_line = {
    .usage = "[OPTION...] CLASS...",
    .summary =
        "Prints class files. A CLASS is a name, a path that ends in .class, or a file:, jar: or jrt: URL.",
    .options =
        (const struct option_row[]){
            { "-v -verbose", .help = "everything: the constant pool, code and attributes",
              .flag = &options.verbose },
            { "-c", .help = "the code", .flag = &options.code },
            { "-l", .help = "line numbers and local variables", .flag = &options.lines },
            { "-s", .help = "descriptors", .flag = &options.descriptors },
            { "-constants", .help = "the values of constant fields", .flag = &options.constants },
            { "-sysinfo", .help = "the file's place, date, size and checksum", .flag = &options.system_info },
            { "-public", .help = "only public members", .choice = &visibility },
            { "-protected", .help = "protected ones too", .choice = &visibility },
            { "-package", .help = "package-private ones too; the default", .choice = &visibility },
            { "-p -private", .help = "all members", .choice = &visibility },
            { "-cp -classpath --class-path", "PATH", "folders and jars to search after the JDK",
              .text = &class_path },
            { "-m --module", "NAME", "search only this module of the JDK", .text = &search.module },
            { "--system", "JDK", "the JDK to search, of any release from 9", .text = &search.system },
            { "--json", .help = "a line of JSON for each class", .flag = &json },
            { 0 },
        },
    .max_operands = SIZE_MAX,
};

static enum visibility chosen_visibility(void)
{
    static const char *const names[] = { "-public", "-protected", "-package" };
    enum visibility level = SHOW_PUBLIC;
    while (level < SHOW_PRIVATE && strcmp(visibility ? visibility : "-package", names[level]) != 0)
        level++;
    return level;
}

static bool show(struct page *page, const char *operand, struct error *err)
{
    SCOPED_ARENA(arena);
    struct class_source source;
    struct classfile file;
    if (!source_find(&search, operand, &arena, &source, err))
        return false;
    if (classfile_parse(&file, source.content.bytes, source.content.length,
                        &(struct classfile_options){ CLASSFILE_STRUCTURE, .name = operand }, &arena,
                        err) != CLASSFILE_OK)
        return error_wrap(err, "%s", source.location);
    page->text.count = 0;
    *page = (struct page){ &options, &file, page->text };
    (json ? print_class_json : print_class)(page, &source);
    if (page->text.count > 0)
        fwrite(page->text.items, 1, page->text.count, stdout);
    if (page->damaged)
        tool_note("%s has a malformed attribute or instruction; the listing has gaps", operand);
    return true;
}

int main(int argc, char **argv)
{
    struct operands classes = options_parse(&command_line, argc, argv);
    if (classes.count == 0)
        tool_usage_error("name a class");
    options.visibility = chosen_visibility();
    options.descriptors |= options.verbose;
    options.terminal = isatty(STDOUT_FILENO);
    if (!class_path)
        class_path = getenv("CLASSPATH");
    struct error err;
    if (!search_path_add(&search, class_path ? class_path : ".", &err))
        return tool_fail(&err);
    struct page page = { 0 };
    int status = EXIT_SUCCESS;
    for (size_t i = 0; i < classes.count; i++)
        if (!show(&page, classes.words[i], &err))
            status = tool_fail(&err);
    VECTOR_DEINIT(&page.text);
    return tool_finish() == EXIT_SUCCESS ? status : EXIT_FAILURE;
}
