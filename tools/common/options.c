#include "tools/common/options.h"

#include "agent/base/clock.h"
#include "tools/common/tool.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { HELP_COLUMN = 26 };

struct parser {
    const struct command_line *line;
    char **next; /* the words not yet read */
};

static const struct option_row common_rows[] = { { "--help", .help = "show this help" },
                                                 { "--version", .help = "show the version" } };

#define ROWS_FOREACH(row, line) for (const struct option_row *row = (line)->options; row->help; row++)

/* Steps through a row's names. Returns NULL after the last. */
static const char *next_name(const char **rest, size_t *length)
{
    const char *name = *rest ? *rest + strspn(*rest, " ") : "";
    *length = strcspn(name, " ");
    *rest = name + *length;
    return *length ? name : NULL;
}

static const struct option_row *find_row(const struct command_line *line, const char *word, size_t length)
{
    ROWS_FOREACH (row, line) {
        size_t name_length;
        for (const char *rest = row->names, *name; (name = next_name(&rest, &name_length));)
            if (name_length == length && memcmp(name, word, length) == 0)
                return row;
    }
    return NULL;
}

static void print_row(const struct option_row *row)
{
    if (!row->names) {
        printf("\n%s:\n", row->help);
        return;
    }
    int width = 0;
    size_t length;
    for (const char *rest = row->names, *name; (name = next_name(&rest, &length));)
        width += printf("%s%.*s", width ? ", " : "  ", (int)length, name);
    if (row->value)
        width += printf("%s%s", row->suffix ? "" : " ", row->value);
    if (width >= HELP_COLUMN - 1) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - width, "", row->help);
}

static _Noreturn void print_help(const struct command_line *line)
{
    const char *label = "Usage:";
    for (const char *form = line->usage; *form; label = "") {
        int length = (int)strcspn(form, "\n");
        printf("%-6s %s %.*s\n", label, tool_name(), length, form);
        form += length + (form[length] == '\n');
    }
    printf("\n%s\n%s", line->summary, line->options->names ? "\nOptions:\n" : "");
    ROWS_FOREACH (row, line)
        print_row(row);
    for (size_t i = 0; i < COUNT_OF(common_rows); i++)
        print_row(&common_rows[i]);
    if (line->notes)
        printf("\n%s\n", line->notes);
    exit(tool_finish());
}

long options_count(const char *what, const char *text)
{
    char *end;
    long count = strtol(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || count < 1 || count > INT_MAX)
        tool_usage_error("%s must be a whole number from 1 to %d, not '%s'", what, INT_MAX, text);
    return count;
}

int64_t options_duration(const char *what, const char *text, int64_t default_unit)
{
    const struct {
        const char *suffix;
        int64_t size;
    } units[] = { { "", default_unit },
                  { "ms", NS_PER_MS },
                  { "s", NS_PER_SECOND },
                  { "m", 60 * NS_PER_SECOND },
                  { "h", 3600 * NS_PER_SECOND } };
    /* By hand, since strtod follows the locale of a tool that has set one. */
    double value = 0, scale = 1;
    const char *at = text;
    for (; isdigit((unsigned char)*at); at++)
        value = value * 10 + (*at - '0');
    if (*at == '.')
        for (at++; isdigit((unsigned char)*at); at++)
            value += (*at - '0') * (scale /= 10);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        double nanoseconds = value * (double)units[i].size + 0.5;
        if (strcmp(at, units[i].suffix) == 0 && nanoseconds >= 1 && nanoseconds < 1e18)
            return (int64_t)nanoseconds;
    }
    tool_usage_error("%s must be a time above zero, such as 5s or 200ms, not '%s'", what, text);
}

static bool takes_value(const struct option_row *row)
{
    return row->text || row->count || row->duration || row->list;
}

static void store_choice(const struct option_row *row, const char *name)
{
    if (*row->choice && *row->choice != row->names)
        tool_usage_error("%s and %s cannot be combined", *row->choice, name);
    *row->choice = row->names;
}

/* `value` is what came attached to the option, or NULL. */
static void store(struct parser *parser, const struct option_row *row, const char *name, const char *value)
{
    if (takes_value(row) && !value && !(value = *parser->next++))
        tool_usage_error("%s needs a value: %s", name, row->value);
    if (!takes_value(row) && !row->suffix && value)
        tool_usage_error("%s takes no value", name);

    if (row->flag)
        *row->flag = true;
    else if (row->text)
        *row->text = value;
    else if (row->count)
        *row->count = options_count(name, value);
    else if (row->duration)
        *row->duration = options_duration(name, value, NS_PER_SECOND);
    else if (row->suffix)
        *row->suffix = value ? value : "";
    else if (row->list)
        VECTOR_PUSH(row->list, value);
    else
        store_choice(row, name);
}

static void parse_letters(struct parser *parser, const char *word)
{
    for (const char *letter = word + 1; *letter; letter++) {
        const char name[] = { '-', *letter, '\0' };
        const struct option_row *row = find_row(parser->line, name, 2);
        /* A letter after an option with a value is more likely a misspelt long option than the value. */
        if (!row || (takes_value(row) && !row->text && isalpha((unsigned char)letter[1])))
            tool_usage_error("unknown option '%s'", word);
        store(parser, row, name, takes_value(row) && letter[1] ? letter + 1 : NULL);
        if (takes_value(row))
            return;
    }
}

static void parse_option(struct parser *parser, const char *word)
{
    size_t length = strcspn(word, "=:");
    const struct option_row *row = find_row(parser->line, word, length);
    if (row) {
        AUTO_FREE char *name = must_strndup(word, length);
        store(parser, row, name, word[length] ? word + length + 1 : NULL);
    } else if (!strcmp(word, "--help") || !strcmp(word, "-help") || !strcmp(word, "-h") ||
               !strcmp(word, "-?")) {
        print_help(parser->line);
    } else if (!strcmp(word, "--version") || !strcmp(word, "-version")) {
        printf("%s %s\n", tool_name(), CJVM_VERSION);
        exit(tool_finish());
    } else if (strncmp(word, "-J-", 3) != 0) { /* an option for the JVM that a stock tool runs on */
        parse_letters(parser, word);
    }
}

/* A suffix that cannot be left out comes with the option, as in "-dump:file=". */
static void complete_option(const struct completion *completion, const struct option_row *row)
{
    int key_length = row->suffix && *row->value == ':' ? (int)strcspn(row->value, "=") + 1 : 0;
    size_t length;
    for (const char *rest = row->names, *name; (name = next_name(&rest, &length));) {
        AUTO_FREE char *word =
            must_format("%.*s%.*s", (int)length, name, key_length, key_length ? row->value : "");
        if (complete_word(completion, word, row->help) && row->suffix)
            puts(":open");
    }
}

static void complete_options(const struct completion *completion, const struct command_line *line)
{
    if (strstr(completion->partial, "file=")) {
        complete_files(completion);
        return;
    }
    ROWS_FOREACH (row, line)
        complete_option(completion, row);
    for (size_t i = 0; i < COUNT_OF(common_rows); i++)
        complete_option(completion, &common_rows[i]);
}

static bool takes_path(const struct option_row *row)
{
    static const char *const kinds[] = { "FILE", "DIR", "PATH", "JDK" };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(row->value, kinds[i]) == 0)
            return true;
    return false;
}

void options_complete_if_asked(const struct command_line *line, int argc, char **argv)
{
    if (argc < 3 || strcmp(argv[1], "--complete") != 0)
        return;
    struct completion completion = { .partial = argv[argc - 1] };
    const struct option_row *awaits_value = NULL;
    for (char **word = argv + 2; word < argv + argc - 1; word++) {
        const struct option_row *row = find_row(line, *word, strlen(*word));
        if (!awaits_value && (**word != '-' || !(*word)[1]) && completion.position++ == 0)
            completion.first_operand = *word;
        awaits_value = !awaits_value && row && takes_value(row) ? row : NULL;
    }
    if (awaits_value) {
        if (takes_path(awaits_value))
            complete_files(&completion);
    } else if (*completion.partial == '-' || !line->complete_operand) {
        if (!line->options_first || completion.position == 0)
            complete_options(&completion, line);
    } else {
        line->complete_operand(&completion);
    }
    exit(tool_finish());
}

struct operands options_parse(const struct command_line *line, int argc, char **argv)
{
    options_complete_if_asked(line, argc, argv);
    struct parser parser = { line, argv + MIN(argc, 1) };
    struct operands operands = { argv, 0 };
    bool options_ended = false;
    for (char *word; (word = *parser.next++);) {
        if (options_ended || word[0] != '-' || !word[1]) {
            if (operands.count == line->max_operands)
                tool_usage_error("unexpected argument '%s'", word);
            operands.words[operands.count++] = word;
            options_ended |= line->options_first;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else {
            parse_option(&parser, word);
        }
    }
    operands.words[operands.count] = NULL;
    return operands;
}
