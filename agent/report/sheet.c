#include "agent/report/sheet.h"

#include "agent/base/alloc.h"
#include "agent/base/units.h"
#include "agent/report/html.h"

#include <inttypes.h>

enum { FACT_WIDTH = 22 };

static json_t *cell_json(struct cell cell)
{
    switch (cell.kind) {
    case CELL_NULL:
        return json_null();
    case CELL_CHANGE:
        return json_integer(cell.number);
    case CELL_SHARE:
        return json_real(cell.share);
    case CELL_ID:
        return address_json(cell.number);
    case CELL_TEXT:
        return text_json(cell.text);
    case CELL_FLAG:
        return json_boolean(cell.number);
    default:
        return figure_json(cell.number);
    }
}

/* Returns NULL for a cell with nothing to show. */
static const char *cell_text(struct cell cell, const char *key, char buffer[static 64])
{
    switch (cell.kind) {
    case CELL_NUMBER:
        snprintf(buffer, 64, "%" PRId64, cell.number);
        return cell.number < 0 ? "-" : buffer;
    case CELL_CHANGE:
        snprintf(buffer, 64, "%+" PRId64, cell.number);
        return buffer;
    case CELL_SIZE:
        snprintf(buffer, 64, "%" PRId64 " bytes (%s)", cell.number, BYTES_TEXT(cell.number));
        return buffer;
    case CELL_SHARE:
        snprintf(buffer, 64, "%.1f%%", 100 * cell.share);
        return buffer;
    case CELL_ID:
        snprintf(buffer, 64, "%#" PRIx64, (uint64_t)cell.number);
        return cell.number ? buffer : NULL;
    case CELL_TEXT:
        return cell.text;
    case CELL_FLAG:
        snprintf(buffer, 64, "(%s)", key);
        return cell.number ? buffer : NULL;
    default:
        return NULL;
    }
}

static void begin_member(struct sheet *sheet, const char *key)
{
    fprintf(sheet->out, "%s\n%*s", sheet->needs_comma ? "," : "", 2 * sheet->depth, "");
    if (key)
        fprintf(sheet->out, "\"%s\": ", key);
    sheet->needs_comma = true;
}

static void put_member(struct sheet *sheet, const char *key, json_t *value)
{
    begin_member(sheet, key);
    json_write_part(sheet->out, value, true);
}

static void open_bracket(struct sheet *sheet, const char *key, char bracket)
{
    if (sheet->depth)
        begin_member(sheet, key);
    fputc(bracket, sheet->out);
    sheet->needs_comma = false;
    sheet->depth++;
}

static void close_bracket(struct sheet *sheet, char bracket)
{
    sheet->depth--;
    if (sheet->needs_comma)
        fprintf(sheet->out, "\n%*s", 2 * sheet->depth, "");
    fputc(bracket, sheet->out);
    sheet->needs_comma = true;
}

static void put_text(struct sheet *sheet, const char *text)
{
    (sheet->format == SHEET_HTML ? html_write_text : text_write)(sheet->out, text);
}

/* In text, a blank line stands before a heading and around a table. */
static void begin_line(struct sheet *sheet, bool new_block)
{
    if (sheet->format == SHEET_TEXT && sheet->started && (new_block || sheet->after_block))
        fputc('\n', sheet->out);
    sheet->started = true;
    sheet->after_block = false;
}

static void put_line(struct sheet *sheet, const char *tag, const char *text)
{
    if (sheet->format == SHEET_HTML)
        fprintf(sheet->out, "<%s>", tag);
    put_text(sheet, text);
    if (sheet->format == SHEET_HTML)
        fprintf(sheet->out, "</%s>", tag);
    fputc('\n', sheet->out);
}

void sheet_begin(struct sheet *sheet)
{
    if (sheet->format == SHEET_JSON)
        open_bracket(sheet, NULL, '{');
}

void sheet_end(struct sheet *sheet)
{
    if (sheet->format == SHEET_JSON) {
        close_bracket(sheet, '}');
        fputc('\n', sheet->out);
    }
}

void sheet_open(struct sheet *sheet, const char *key, const char *title)
{
    if (sheet->format == SHEET_JSON) {
        open_bracket(sheet, key, '{');
    } else if (title) {
        begin_line(sheet, true);
        put_line(sheet, "h3", title);
    }
}

void sheet_close(struct sheet *sheet)
{
    if (sheet->format == SHEET_JSON)
        close_bracket(sheet, '}');
}

void sheet_open_list(struct sheet *sheet, const char *key)
{
    if (sheet->format == SHEET_JSON)
        open_bracket(sheet, key, '[');
}

void sheet_close_list(struct sheet *sheet)
{
    if (sheet->format == SHEET_JSON)
        close_bracket(sheet, ']');
}

void sheet_fact(struct sheet *sheet, const char *key, const char *title, struct cell value)
{
    if (sheet->format == SHEET_JSON && key)
        put_member(sheet, key, cell_json(value));
    if (sheet->format == SHEET_JSON || !title)
        return;
    char buffer[64];
    begin_line(sheet, false);
    if (sheet->format == SHEET_HTML)
        fprintf(sheet->out, "<div class=\"fact\"><b>%s</b>", title);
    else
        fprintf(sheet->out, "%-*s", FACT_WIDTH, title);
    put_text(sheet, cell_text(value, key, buffer));
    fputs(sheet->format == SHEET_HTML ? "</div>\n" : "\n", sheet->out);
}

void sheet_sentence(struct sheet *sheet, const char *key, const char *text)
{
    if (sheet->format != SHEET_JSON) {
        begin_line(sheet, false);
        put_line(sheet, "p", text);
    } else if (key) {
        put_member(sheet, key, text_json(text));
    }
}

/* Writes the titles if `cells` is NULL. */
static void put_row(struct sheet *sheet, const struct cell *cells)
{
    bool html = sheet->format == SHEET_HTML, in_rest = false, needs_space = false;
    fputs(!html ? "" : cells ? "<tr>" : "<tr class=\"titles\">", sheet->out);
    for (size_t i = 0; i < sheet->column_count; i++) {
        const struct sheet_column *column = &sheet->columns[i];
        char buffer[64];
        if (!column->title)
            continue;
        const char *text = cells            ? cell_text(cells[i], column->key, buffer)
                           : *column->title ? column->title
                                            : NULL;
        if (column->width) {
            if (html)
                fprintf(sheet->out, "<td>%s</td>", text ? text : "");
            else
                fprintf(sheet->out, "%*s ", column->width, text ? text : "");
            continue;
        }
        if (!in_rest)
            fputs(html ? "<td class=\"rest\">" : " ", sheet->out);
        in_rest = true;
        if (cells && cells[i].kind == CELL_DEPTH)
            fprintf(sheet->out, "%*s", (int)(2 * cells[i].number), "");
        if (text) {
            fputs(needs_space ? "  " : "", sheet->out);
            put_text(sheet, text);
            needs_space = true;
        }
    }
    fputs(html ? "</td></tr>\n" : "\n", sheet->out);
}

void sheet_table(struct sheet *sheet, const char *key, const char *title, const struct sheet_column *columns,
                 size_t count)
{
    sheet->columns = columns;
    sheet->column_count = count;
    sheet->table_key = key;
    sheet->rows = 0;
    if (sheet->format == SHEET_JSON) {
        open_bracket(sheet, key, '[');
        return;
    }
    begin_line(sheet, true);
    if (title)
        put_line(sheet, "h4", title);
    if (sheet->format == SHEET_HTML)
        fprintf(sheet->out, "<table class=\"%s\">\n", key);
}

void sheet_row(struct sheet *sheet, const struct cell *cells)
{
    if (sheet->rows++ == 0 && sheet->format != SHEET_JSON)
        put_row(sheet, NULL);
    if (sheet->format != SHEET_JSON) {
        put_row(sheet, cells);
        return;
    }
    json_t *row = json_object();
    for (size_t i = 0; i < sheet->column_count; i++)
        if (sheet->columns[i].key)
            json_object_set_new(row, sheet->columns[i].key, cell_json(cells[i]));
    put_member(sheet, NULL, row);
}

void sheet_end_table(struct sheet *sheet, uint64_t total)
{
    uint64_t omitted = total > sheet->rows ? total - sheet->rows : 0;
    if (sheet->format == SHEET_JSON) {
        close_bracket(sheet, ']');
        AUTO_FREE char *key = must_format("%s_omitted", sheet->table_key);
        put_member(sheet, key, json_integer(omitted));
        return;
    }
    if (sheet->format == SHEET_HTML)
        fputs("</table>\n", sheet->out);
    AUTO_FREE char *note = must_format("  ... and %" PRIu64 " more; --limit 0 shows all", omitted);
    if (omitted || !sheet->rows)
        put_line(sheet, "p", omitted ? note : "  none");
    sheet->after_block = true;
}
