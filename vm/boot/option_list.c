#include "vm/boot/option_list.h"

#include "agent/base/arena.h"
#include "agent/base/file.h"
#include "vm/platform/arguments.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>

#define OPTIONS_FILE "-XX:VMOptionsFile="
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static struct arena texts;

static bool add_words(option_list *options, const char *text, enum flag_origin origin, const char *source,
                      struct error *err);

static bool add_file(option_list *options, const char *path, struct error *err)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    AUTO_FREE char *text = fd < 0 ? NULL : file_read_all(fd, 16 * MIB, NULL);
    if (!text)
        return error_from_errno(err, "Could not open options file '%s'", path);
    size_t skipped =
        strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0 ? strlen(BYTE_ORDER_MARK) : 0;
    return add_words(options, text + skipped, FLAG_FROM_FILE, path, err);
}

static bool add_option(option_list *options, struct option option, struct error *err)
{
    if (strncmp(option.text, OPTIONS_FILE, strlen(OPTIONS_FILE)) != 0) {
        VECTOR_PUSH(options, option);
        return true;
    }
    if (option.origin == FLAG_FROM_FILE)
        return error_set(err, "A VM options file may not refer to a VM options file: %s", option.text);
    return add_file(options, option.text + strlen(OPTIONS_FILE), err);
}

/* Words are apart by white space, which either kind of quote protects. */
static bool add_words(option_list *options, const char *text, enum flag_origin origin, const char *source,
                      struct error *err)
{
    for (char *out = arena_alloc(&texts, strlen(text) + 1); *text; *out++ = '\0') {
        char *word = out, quote = 0;
        for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote ^= *text;
            else
                *out++ = *text;
        }
        if (quote)
            return error_set(err, "Unmatched quote in %s", source);
        text += *text != '\0';
        if (*word && !add_option(options, (struct option){ word, NULL, origin }, err))
            return false;
    }
    return true;
}

static bool add_variable(option_list *options, const char *name, struct error *err)
{
    const char *text = secure_getenv(name);
    if (!text || !*text)
        return true;
    vm_print(stderr, "Picked up %s: %s\n", name, text);
    return add_words(options, text, FLAG_FROM_ENVIRONMENT, name, err);
}

bool option_list_gather(option_list *options, const JavaVMInitArgs *arguments, struct error *err)
{
    if (!add_variable(options, "JAVA_TOOL_OPTIONS", err))
        return false;
    for (jint i = 0; i < arguments->nOptions; i++) {
        const JavaVMOption *given = &arguments->options[i];
        struct option option = { arena_strdup(&texts, given->optionString), given->extraInfo,
                                 FLAG_FROM_COMMAND_LINE };
        if (!add_option(options, option, err))
            return false;
    }
    return add_variable(options, "_JAVA_OPTIONS", err);
}
