#include "agent/readers/counters.h"
#include "agent/report/text.h"
#include "tools/cjstat/views.h"
#include "tools/common/options.h"
#include "tools/common/peek.h"
#include "tools/common/select.h"
#include "tools/common/tool.h"

#include <errno.h>
#include <math.h>
#include <string.h>

static const char *chosen_view, *header_period;
static bool with_timestamp, list_views, json;

static const struct option_row other_options[] = {
    { .help = "Options" },
    { "-t", .help = "begin each row with the JVM's uptime in seconds", .flag = &with_timestamp },
    { "-h", "ROWS", "repeat the header after this many rows", .text = &header_period },
    { "-options", .help = "list the views", .flag = &list_views },
    { "--json", .help = "write each row as one line of JSON", .flag = &json },
    TIMEOUT_OPTION,
    { 0 },
};

struct table {
    VECTOR(const struct column *);
};

struct schedule {
    int64_t interval;
    long count; /* 0 for no end */
    long header_period;
};

static struct operands parse_arguments(int argc, char **argv)
{
    struct option_row rows[1 + VIEW_COUNT + COUNT_OF(other_options)] = { { .help = "Views" } };
    for (size_t i = 0; i < VIEW_COUNT; i++)
        rows[1 + i] = (struct option_row){ views[i].option, .help = views[i].help, .choice = &chosen_view };
    memcpy(rows + 1 + VIEW_COUNT, other_options, sizeof other_options);
    const struct command_line line = {
        .usage = "-VIEW [-t] [-h ROWS] [--json] [TARGET [INTERVAL [COUNT]]]\n-options",
        .summary =
            "Prints a JVM's counters, once or every INTERVAL: 250 or 250ms, 2s. The JVM is not disturbed.",
        .options = rows,
        .notes = TARGET_HELP,
        .max_operands = 3,
        .complete_operand = complete_target,
    };
    return options_parse(&line, argc, argv);
}

/* JDK 8's jstat has no columns for concurrent collections, and scripts count columns. */
static void choose_columns(struct table *table, const struct perfdata *data)
{
    const struct view *view = views;
    while (view->option != chosen_view)
        view++;
    if (with_timestamp)
        VECTOR_PUSH(table, column_find("Timestamp/left"));
    AUTO_FREE char *keys = must_strdup(view->columns);
    for (char *rest = keys, *key; (key = strsep(&rest, " "));)
        if (counters_identity(data).release != 8 || strncmp(key, "CGC", 3) != 0)
            VECTOR_PUSH(table, column_find(key));
}

static int title_length(const struct column *column)
{
    return (int)strcspn(column->key, "/");
}

static void print_header(const struct table *table)
{
    VECTOR_FOREACH (each, table) {
        const struct column *column = *each;
        int length = title_length(column);
        int indent =
            column->formula == TEXT || strstr(column->key, "/left") ? 0 : (column->width - length) / 2;
        printf("%s%*s%-*.*s", each == table->items ? "" : " ", indent, "", column->width - indent, length,
               column->key);
    }
    putchar('\n');
}

static void print_cell(const struct column *column, struct cell cell)
{
    SCOPED_ARENA(arena);
    if (column->formula == TEXT)
        printf("%-*s", column->width, text_harmless(&arena, cell.text));
    else if (isnan(cell.number))
        printf("%*s", column->width, "-");
    else
        printf("%*.*f", column->width, column->decimals, cell.number);
}

static void add_cell(json_t *row, const struct column *column, struct cell cell)
{
    json_t *value = column->formula == TEXT    ? text_json(cell.text)
                    : isnan(cell.number)       ? json_null()
                    : column->formula == COUNT ? json_integer(llround(cell.number))
                                               : json_real(cell.number);
    if (json_object_getn(row, column->key, title_length(column))) /* -class has two of "Bytes" */
        json_object_set_new(row, "UnloadedBytes", value);
    else
        json_object_setn_new(row, column->key, title_length(column), value);
}

/* Returns whether any figure lags. */
static bool print_row(const struct table *table, const struct perfdata *data)
{
    bool lags = false;
    json_t *row = json ? json_object() : NULL;
    VECTOR_FOREACH (column, table) {
        struct cell cell = column_evaluate(*column, data);
        lags |= cell.lags;
        if (json) {
            add_cell(row, *column, cell);
        } else {
            print_cell(*column, cell);
            putchar(column == &VECTOR_LAST(table) ? '\n' : ' ');
        }
    }
    if (json)
        json_write(stdout, row, true);
    return lags;
}

static bool sample(struct jvm *jvm, struct schedule schedule, struct error *err)
{
    peek_counters(jvm);
    if (!jvm_read_counters(jvm, err))
        return false;
    AUTO_FREE struct table table = { 0 };
    choose_columns(&table, &jvm->counters);
    bool warned = false;
    int64_t due = clock_now();
    for (long row = 0;; row++) {
        if (!json && (row == 0 || (schedule.header_period && row % schedule.header_period == 0)))
            print_header(&table);
        if (print_row(&table, &jvm->counters) && !warned) {
            tool_note("this JVM updates the use of its heap only when it collects; cjmap -heap is current");
            warned = true;
        }
        if (row + 1 == schedule.count || fflush(stdout) != 0)
            return true;
        due = MAX(due + schedule.interval, clock_now());
        clock_sleep_until(due);
        if (!process_refresh(&jvm->process, err) && err->code == ESRCH) {
            tool_note("%s", err->message);
            return true;
        }
        if (!jvm_read_counters(jvm, err))
            return false;
    }
}

int main(int argc, char **argv)
{
    struct operands operands = parse_arguments(argc, argv);
    if (list_views) {
        for (size_t i = 0; i < VIEW_COUNT; i++)
            puts(views[i].option);
        return tool_finish();
    }
    if (!chosen_view)
        tool_usage_error("name a view, such as -gcutil");
    struct schedule schedule = { .count = operands.count < 2 };
    if (operands.count >= 2)
        schedule.interval = options_duration("the interval", operands.words[1], NS_PER_MS);
    if (operands.count == 3)
        schedule.count = options_count("the count", operands.words[2]);
    if (header_period && strcmp(header_period, "0") != 0)
        schedule.header_period = options_count("-h", header_period);

    struct error err;
    CLEANUP(jvm_close) struct jvm jvm;
    if (!select_jvm(&jvm, operands.words[0], TARGET_MAY_BE_IMPLIED, &err) || !sample(&jvm, schedule, &err))
        return tool_fail(&err);
    return tool_finish();
}
