/* Annotations (JVMS 4.7.16 to 4.7.22). Each is shown twice: by its indexes, and then resolved. */
#include "tools/cjavap/print.h"

enum { MAX_NESTING = 128 };

static void put_annotation(struct page *page, struct cursor *in, bool resolved, unsigned depth);

static void put_index(struct page *page, const char *prefix, uint16_t index, bool resolved)
{
    put(page, prefix);
    if (resolved)
        put_constant(page, index);
    else
        put_number(page, "#", index, 0);
}

static void put_resolved_constant(struct page *page, char tag, uint16_t index)
{
    bool is_integer = classfile_tag(page->file, index) == CONSTANT_INTEGER;
    if (tag == 'Z' && is_integer) {
        put(page, page->file->constants[index].bits ? "true" : "false");
    } else if (tag == 'C' && is_integer) {
        put(page, "'");
        put_unit(page, page->file->constants[index].bits, TEXT_PLAIN);
        put(page, "'");
    } else {
        put_index(page,
                  tag == 'B'   ? "(byte) "
                  : tag == 'S' ? "(short) "
                  : tag == 's' ? "\""
                  : tag == 'c' ? "class "
                               : "",
                  index, true);
        put(page, tag == 's' ? "\"" : "");
    }
}

static void put_value(struct page *page, struct cursor *in, bool resolved, unsigned depth)
{
    char tag = (char)cursor_u8(in);
    in->failed |= depth > MAX_NESTING || !tag || !strchr("BCDFIJSZsec@[", tag);
    if (cursor_failed(in))
        return;
    if (tag == '[') {
        put(page, "[");
        ROWS (i, cursor_be16(in), in) {
            put(page, i > 0 ? "," : "");
            put_value(page, in, resolved, depth + 1);
        }
        put(page, "]");
    } else if (tag == '@') {
        put(page, "@");
        put_annotation(page, in, resolved, depth + 1);
    } else if (tag == 'e') {
        put_index(page, resolved ? "" : "e", cursor_be16(in), resolved);
        put_index(page, ".", cursor_be16(in), resolved);
    } else if (resolved) {
        put_resolved_constant(page, tag, cursor_be16(in));
    } else {
        put_index(page, (char[]){ tag, '\0' }, cursor_be16(in), false);
    }
}

static void put_annotation(struct page *page, struct cursor *in, bool resolved, unsigned depth)
{
    uint16_t type = cursor_be16(in), count = cursor_be16(in);
    if (resolved && classfile_tag(page->file, type) == CONSTANT_UTF8)
        put_field_type(page, classfile_utf8(page->file, type), TEXT_DOTTED);
    else
        put_number(page, "#", type, 0);
    if (resolved && count == 0)
        return;
    put(page, "(");
    page->indent += resolved;
    ROWS (i, count, in) {
        if (resolved)
            end_line(page);
        put_index(page, i > 0 && !resolved ? "," : "", cursor_be16(in), resolved);
        put(page, "=");
        put_value(page, in, resolved, depth);
    }
    page->indent -= resolved;
    if (resolved)
        end_line(page);
    put(page, ")");
}

/* Ends the line of indexes, and puts the resolved form under it. */
static void print_resolved(struct page *page, struct cursor start,
                           void (*put_part)(struct page *, struct cursor *, bool, unsigned))
{
    end_line(page);
    page->indent++;
    put_part(page, &start, true, 0);
    end_line(page);
    page->indent--;
}

void print_annotations(struct page *page, struct cursor *in)
{
    ROWS (i, cursor_be16(in), in) {
        struct cursor start = *in;
        put_format(page, "%u: ", i);
        put_annotation(page, in, false, 0);
        print_resolved(page, start, put_annotation);
    }
}

void print_parameter_annotations(struct page *page, struct cursor *in)
{
    ROWS (i, cursor_u8(in), in) {
        put_format(page, "parameter %u:", i);
        end_line(page);
        page->indent++;
        print_annotations(page, in);
        page->indent--;
    }
}

void print_annotation_default(struct page *page, struct cursor *in)
{
    struct cursor start = *in;
    put(page, "default_value: ");
    put_value(page, in, false, 0);
    print_resolved(page, start, put_value);
}

/* What follows each target_type. An item is its size in bytes and its name. */
static const struct {
    const char *name, *items[2];
} targets[] = {
    [0x00] = { "CLASS_TYPE_PARAMETER", { "1param_index" } },
    [0x01] = { "METHOD_TYPE_PARAMETER", { "1param_index" } },
    [0x10] = { "CLASS_EXTENDS", { "2type_index" } },
    [0x11] = { "CLASS_TYPE_PARAMETER_BOUND", { "1param_index", "1bound_index" } },
    [0x12] = { "METHOD_TYPE_PARAMETER_BOUND", { "1param_index", "1bound_index" } },
    [0x13] = { "FIELD" },
    [0x14] = { "METHOD_RETURN" },
    [0x15] = { "METHOD_RECEIVER" },
    [0x16] = { "METHOD_FORMAL_PARAMETER", { "1param_index" } },
    [0x17] = { "THROWS", { "2type_index" } },
    [0x40] = { "LOCAL_VARIABLE" },
    [0x41] = { "RESOURCE_VARIABLE" },
    [0x42] = { "EXCEPTION_PARAMETER", { "2exception_index" } },
    [0x43] = { "INSTANCEOF", { "2offset" } },
    [0x44] = { "NEW", { "2offset" } },
    [0x45] = { "CONSTRUCTOR_REFERENCE", { "2offset" } },
    [0x46] = { "METHOD_REFERENCE", { "2offset" } },
    [0x47] = { "CAST", { "2offset", "1type_index" } },
    [0x48] = { "CONSTRUCTOR_INVOCATION_TYPE_ARGUMENT", { "2offset", "1type_index" } },
    [0x49] = { "METHOD_INVOCATION_TYPE_ARGUMENT", { "2offset", "1type_index" } },
    [0x4A] = { "CONSTRUCTOR_REFERENCE_TYPE_ARGUMENT", { "2offset", "1type_index" } },
    [0x4B] = { "METHOD_REFERENCE_TYPE_ARGUMENT", { "2offset", "1type_index" } },
};

static void put_variable_ranges(struct page *page, struct cursor *in)
{
    put(page, ", {");
    ROWS (i, cursor_be16(in), in) {
        put_number(page, i > 0 ? "; start_pc=" : "start_pc=", cursor_be16(in), 0);
        put_number(page, ", length=", cursor_be16(in), 0);
        put_number(page, ", index=", cursor_be16(in), 0);
    }
    put(page, "}");
}

static void put_type_path(struct page *page, struct cursor *in)
{
    static const char *const steps[] = { "ARRAY", "INNER_TYPE", "WILDCARD" };
    uint8_t count = cursor_u8(in);
    ROWS (i, count, in) {
        uint8_t kind = cursor_u8(in), argument = cursor_u8(in);
        put(page, i > 0 ? ", " : ", location=[");
        if (kind < COUNT_OF(steps))
            put(page, steps[kind]);
        else
            put_format(page, "TYPE_ARGUMENT(%u)", argument);
    }
    put(page, count > 0 ? "]" : "");
}

static void put_target(struct page *page, struct cursor *in)
{
    uint8_t type = cursor_u8(in);
    in->failed |= type >= COUNT_OF(targets) || !targets[type].name;
    if (cursor_failed(in))
        return;
    put(page, targets[type].name);
    for (size_t i = 0; i < 2 && targets[type].items[i]; i++) {
        const char *item = targets[type].items[i];
        put_format(page, ", %s=%u", item + 1, item[0] == '1' ? cursor_u8(in) : cursor_be16(in));
    }
    if (type == 0x40 || type == 0x41)
        put_variable_ranges(page, in);
    put_type_path(page, in);
}

/* The target comes first in the file, and last in the listing. */
void print_type_annotations(struct page *page, struct cursor *in)
{
    ROWS (i, cursor_be16(in), in) {
        put_format(page, "%u: ", i);
        struct cursor target = *in;
        size_t printed = page->text.count;
        put_target(page, in);
        page->text.count = printed;
        struct cursor start = *in;
        put_annotation(page, in, false, 0);
        put(page, ": ");
        put_target(page, &target);
        print_resolved(page, start, put_annotation);
    }
}
