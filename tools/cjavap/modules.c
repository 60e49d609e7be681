/* The attributes of a module-info class (JVMS 4.7.25 to 4.7.27, and the JDK's own). */
#include "tools/cjavap/print.h"

enum { OPEN = 0x20, TRANSITIVE = 0x20, STATIC_PHASE = 0x40, MANDATED = 0x8000 };

static const struct flag_word module_flags[] = {
    { OPEN, "ACC_OPEN" }, { MANDATED, "ACC_MANDATED" }, { ACC_SYNTHETIC, "ACC_SYNTHETIC" }, { 0 }
};
static const struct flag_word requires_flags[] = { { TRANSITIVE, "ACC_TRANSITIVE" },
                                                   { STATIC_PHASE, "ACC_STATIC_PHASE" },
                                                   { ACC_SYNTHETIC, "ACC_SYNTHETIC" },
                                                   { MANDATED, "ACC_MANDATED" },
                                                   { 0 } };
static const struct flag_word package_flags[] = { { MANDATED, "ACC_MANDATED" },
                                                  { ACC_SYNTHETIC, "ACC_SYNTHETIC" },
                                                  { 0 } };

static void put_flagged(struct page *page, struct cursor *in, const struct flag_word *words)
{
    uint16_t index = cursor_be16(in), flags = cursor_be16(in);
    put_format(page, "#%u,%x", index, flags);
    put_comment(page);
    put_constant(page, index);
    put_flags(page, flags, words, " ", "");
}

static void print_required(struct page *page, struct cursor *in)
{
    put_flagged(page, in, requires_flags);
    end_line(page);
    print_reference(page, cursor_be16(in));
}

static void print_targets(struct page *page, struct cursor *in, const char *word, uint16_t count)
{
    put_format(page, " %s ... %u", word, count);
    end_line(page);
    page->indent++;
    ROWS (i, count, in) {
        uint16_t index = cursor_be16(in);
        put_number(page, "#", index, 0);
        put_comment(page);
        put_format(page, "... %s ", word);
        put_constant(page, index);
        end_line(page);
    }
    page->indent--;
}

static void print_package(struct page *page, struct cursor *in)
{
    put_flagged(page, in, package_flags);
    uint16_t count = cursor_be16(in);
    if (count > 0)
        print_targets(page, in, "to", count);
    else
        end_line(page);
}

static void print_used(struct page *page, struct cursor *in)
{
    print_reference(page, cursor_be16(in));
}

static void print_provided(struct page *page, struct cursor *in)
{
    uint16_t index = cursor_be16(in);
    put_number(page, "#", index, 0);
    put_comment(page);
    put_constant(page, index);
    print_targets(page, in, "with", cursor_be16(in));
}

static uint16_t print_count(struct page *page, struct cursor *in, const char *what)
{
    uint16_t count = cursor_be16(in);
    put_number(page, "", count, 0);
    put_comment(page);
    put_line(page, what);
    return count;
}

static void print_table(struct page *page, struct cursor *in, const char *what, attribute_printer *print_row)
{
    uint16_t count = print_count(page, in, what);
    page->indent++;
    ROWS (i, count, in)
        print_row(page, in);
    page->indent--;
}

void print_module(struct page *page, struct cursor *in)
{
    put_flagged(page, in, module_flags);
    end_line(page);
    print_reference(page, cursor_be16(in));
    print_table(page, in, "requires", print_required);
    print_table(page, in, "exports", print_package);
    print_table(page, in, "opens", print_package);
    print_table(page, in, "uses", print_used);
    print_table(page, in, "provides", print_provided);
}

void print_dotted(struct page *page, struct cursor *in)
{
    uint16_t index = cursor_be16(in);
    put_number(page, "#", index, 0);
    put_comment(page);
    put_name(page, index, TEXT_DOTTED);
    end_line(page);
}

void print_module_packages(struct page *page, struct cursor *in)
{
    ROWS (i, cursor_be16(in), in)
        print_dotted(page, in);
}

void print_module_hashes(struct page *page, struct cursor *in)
{
    put(page, "algorithm: ");
    print_reference(page, cursor_be16(in));
    ROWS (i, print_count(page, in, "hashes"), in) {
        print_dotted(page, in);
        uint16_t length = cursor_be16(in);
        put_number(page, "hash_length: ", length, 0);
        end_line(page);
        put(page, "hash: [");
        ROWS (k, length, in)
            put_format(page, "%02x", cursor_u8(in));
        put_line(page, "]");
    }
}

void print_module_target(struct page *page, struct cursor *in)
{
    put(page, "target_platform: ");
    print_reference(page, cursor_be16(in));
}

void print_module_resolution(struct page *page, struct cursor *in)
{
    static const struct flag_word words[] = { { 1, "DO_NOT_RESOLVE_BY_DEFAULT" },
                                              { 2, "WARN_DEPRECATED" },
                                              { 4, "WARN_DEPRECATED_FOR_REMOVAL" },
                                              { 8, "WARN_INCUBATING" },
                                              { 0 } };
    uint16_t flags = cursor_be16(in);
    put_format(page, "%x", flags);
    put_comment(page);
    put_flags(page, flags, words, " ", "");
    end_line(page);
}

void put_module_heading(struct page *page, struct cursor in)
{
    uint16_t name = cursor_be16(&in), flags = cursor_be16(&in), version = cursor_be16(&in);
    put(page, flags & OPEN ? "open module " : "module ");
    put_name(page, name, TEXT_DOTTED);
    if (version) {
        put(page, "@");
        put_name(page, version, TEXT_PLAIN);
    }
}

static void print_directive_list(struct page *page, struct cursor *in, const char *word)
{
    page->indent++;
    ROWS (i, cursor_be16(in), in) {
        put_line(page, i == 0 ? word : ",");
        put_name(page, cursor_be16(in), TEXT_DOTTED);
    }
    put_line(page, ";");
    page->indent--;
}

void print_module_directives(struct page *page, struct cursor in)
{
    static const struct flag_word modifiers[] = { { STATIC_PHASE, "static" },
                                                  { TRANSITIVE, "transitive" },
                                                  { 0 } };
    cursor_bytes(&in, 6);
    ROWS (i, cursor_be16(&in), &in) {
        uint16_t module = cursor_be16(&in);
        put(page, "requires ");
        put_flags(page, cursor_be16(&in), modifiers, "", " ");
        cursor_be16(&in); /* the version */
        put_name(page, module, TEXT_DOTTED);
        put_line(page, ";");
    }
    ROWS (opens, 2, &in) {
        ROWS (i, cursor_be16(&in), &in) {
            put(page, opens ? "opens " : "exports ");
            put_name(page, cursor_be16(&in), TEXT_DOTTED);
            cursor_be16(&in); /* the flags */
            print_directive_list(page, &in, " to");
        }
    }
    ROWS (i, cursor_be16(&in), &in) {
        put(page, "uses ");
        put_name(page, cursor_be16(&in), TEXT_DOTTED);
        put_line(page, ";");
    }
    ROWS (i, cursor_be16(&in), &in) {
        put(page, "provides  ");
        put_name(page, cursor_be16(&in), TEXT_DOTTED);
        print_directive_list(page, &in, " with");
    }
    page->damaged |= cursor_failed(&in);
}
