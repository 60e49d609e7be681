/* Attributes in the verbose listing. */
#include "tools/cjavap/print.h"

static void print_constant_value(struct page *page, struct cursor *in)
{
    put_tagged_constant(page, cursor_be16(in));
    end_line(page);
}

static void print_true(struct page *page, UNUSED struct cursor *in)
{
    put_line(page, "true");
}

static void print_signature(struct page *page, struct cursor *in)
{
    uint16_t index = cursor_be16(in);
    put_number(page, "#", index, 0);
    put_comment(page);
    put_name(page, index, TEXT_PLAIN);
    end_line(page);
}

static void print_source_file(struct page *page, struct cursor *in)
{
    put(page, "\"");
    put_name(page, cursor_be16(in), TEXT_PLAIN);
    put_line(page, "\"");
}

static void print_debug_extension(struct page *page, struct cursor *in)
{
    for (const uint8_t *at = in->at, *line = at; line < in->end; at++) {
        if (at < in->end && *at != '\n' && *at != '\r')
            continue;
        if (at > line) {
            put_text(page, (struct utf8){ (const char *)line, at - line }, TEXT_PLAIN);
            end_line(page);
        }
        line = at + 1;
    }
}

static void print_exceptions(struct page *page, struct cursor *in)
{
    put(page, "throws ");
    ROWS (i, cursor_be16(in), in) {
        put(page, i > 0 ? ", " : "");
        put_name(page, cursor_be16(in), TEXT_DOTTED);
    }
    end_line(page);
}

static void print_classes(struct page *page, struct cursor *in)
{
    ROWS (i, cursor_be16(in), in) {
        put_constant(page, cursor_be16(in));
        end_line(page);
    }
}

static void print_enclosing_method(struct page *page, struct cursor *in)
{
    uint16_t class = cursor_be16(in), method = cursor_be16(in);
    put_format(page, "#%u.#%u", class, method);
    put_comment(page);
    put_name(page, class, TEXT_DOTTED);
    if (classfile_tag(page->file, method) == CONSTANT_NAME_AND_TYPE) {
        put(page, ".");
        put_name(page, page->file->constants[method].first, TEXT_PLAIN);
    }
    end_line(page);
}

static void print_inner_class(struct page *page, struct classfile_inner_class entry)
{
    static const struct flag_word modifiers[] = { { ACC_PUBLIC, "public" },
                                                  { ACC_PRIVATE, "private" },
                                                  { ACC_PROTECTED, "protected" },
                                                  { ACC_STATIC, "static" },
                                                  { ACC_ABSTRACT, "abstract" },
                                                  { ACC_FINAL, "final" },
                                                  { 0 } };
    put_flags(page, entry.flags & ACC_INTERFACE ? entry.flags & ~ACC_ABSTRACT : entry.flags, modifiers, "",
              " ");
    if (entry.name)
        put_format(page, "#%u= ", entry.name);
    put_number(page, "#", entry.inner, 0);
    if (entry.outer)
        put_number(page, " of #", entry.outer, 0);
    put(page, ";");
    put_comment(page);
    if (entry.name) {
        put_name(page, entry.name, TEXT_PLAIN);
        put(page, "=");
    }
    put_tagged_constant(page, entry.inner);
    if (entry.outer) {
        put(page, " of ");
        put_tagged_constant(page, entry.outer);
    }
    end_line(page);
}

/* It has a heading only if an entry is shown. */
static void print_inner_classes(struct page *page, struct cursor *in)
{
    bool first = true;
    ROWS (i, cursor_be16(in), in) {
        struct classfile_inner_class entry;
        entry.inner = cursor_be16(in);
        entry.outer = cursor_be16(in);
        entry.name = cursor_be16(in);
        entry.flags = cursor_be16(in);
        if (!is_shown(page, entry.flags))
            continue;
        if (first)
            put_line(page, "InnerClasses:");
        first = false;
        page->indent++;
        print_inner_class(page, entry);
        page->indent--;
    }
}

static void print_numbered_constant(struct page *page, uint16_t index)
{
    put_format(page, "#%u ", index);
    put_constant(page, index);
    end_line(page);
}

static void print_bootstrap_methods(struct page *page, struct cursor *in)
{
    ROWS (i, cursor_be16(in), in) {
        put_format(page, "%u: ", i);
        print_numbered_constant(page, cursor_be16(in));
        page->indent++;
        put_line(page, "Method arguments:");
        page->indent++;
        ROWS (k, cursor_be16(in), in)
            print_numbered_constant(page, cursor_be16(in));
        page->indent -= 2;
    }
}

static void print_method_parameters(struct page *page, struct cursor *in)
{
    enum { NAME_WIDTH = 31 };
    static const struct flag_word words[] = {
        { ACC_FINAL, "final" }, { 0x8000, "mandated" }, { ACC_SYNTHETIC, "synthetic" }, { 0 }
    };
    put_line(page, "Name                           Flags");
    ROWS (i, cursor_u8(in), in) {
        uint16_t name = cursor_be16(in);
        put(page, "");
        size_t start = page->text.count;
        if (name)
            put_constant(page, name);
        else
            put(page, "<no name>");
        put_spaces(page, NAME_WIDTH - (ptrdiff_t)(page->text.count - start));
        put_flags(page, cursor_be16(in), words, "", " ");
        end_line(page);
    }
}

static void print_components(struct page *page, UNUSED struct cursor *in)
{
    for (unsigned i = 0; i < page->file->component_count; i++) {
        const struct classfile_component *component = &page->file->components[i];
        put_variable(page, component->name, component->descriptor, component->attributes);
        put_line(page, ";");
        page->indent++;
        put(page, "descriptor: ");
        put_name(page, component->descriptor, TEXT_PLAIN);
        end_line(page);
        print_attributes(page, component->attributes, NULL);
        end_line(page);
        page->indent--;
    }
}

/* After the attribute's name, its body goes on in the same line, is indented below, or does without. */
enum shape { INLINE, BLOCK, BARE };

static const struct printer {
    const char *name;
    enum shape shape;
    attribute_printer *print;
} printers[] = {
    { "LineNumberTable", BLOCK, print_line_numbers },
    { "LocalVariableTable", BLOCK, print_local_variables },
    { "LocalVariableTypeTable", BLOCK, print_local_variables },
    { "StackMapTable", INLINE, print_stack_map },
    { "Signature", INLINE, print_signature },
    { "Exceptions", BLOCK, print_exceptions },
    { "ConstantValue", INLINE, print_constant_value },
    { "SourceFile", INLINE, print_source_file },
    { "SourceDebugExtension", BLOCK, print_debug_extension },
    { "Deprecated", INLINE, print_true },
    { "Synthetic", INLINE, print_true },
    { "InnerClasses", BARE, print_inner_classes },
    { "EnclosingMethod", INLINE, print_enclosing_method },
    { "NestHost", INLINE, print_constant_value },
    { "NestMembers", BLOCK, print_classes },
    { "PermittedSubclasses", BLOCK, print_classes },
    { "BootstrapMethods", BLOCK, print_bootstrap_methods },
    { "MethodParameters", BLOCK, print_method_parameters },
    { "Record", BLOCK, print_components },
    { "AnnotationDefault", BLOCK, print_annotation_default },
    { "RuntimeVisibleAnnotations", BLOCK, print_annotations },
    { "RuntimeInvisibleAnnotations", BLOCK, print_annotations },
    { "RuntimeVisibleParameterAnnotations", BLOCK, print_parameter_annotations },
    { "RuntimeInvisibleParameterAnnotations", BLOCK, print_parameter_annotations },
    { "RuntimeVisibleTypeAnnotations", BLOCK, print_type_annotations },
    { "RuntimeInvisibleTypeAnnotations", BLOCK, print_type_annotations },
    { "Module", BLOCK, print_module },
    { "ModulePackages", BLOCK, print_module_packages },
    { "ModuleMainClass", INLINE, print_dotted },
    { "ModuleHashes", BLOCK, print_module_hashes },
    { "ModuleTarget", BLOCK, print_module_target },
    { "ModuleResolution", BLOCK, print_module_resolution },
};

static void print_unknown(struct page *page, struct classfile_attribute attribute)
{
    put(page, "  ");
    put_name(page, attribute.name, TEXT_PLAIN);
    put_format(page, ": length = 0x%X (unknown attribute)", attribute.body.length);
    for (uint32_t i = 0; i <= attribute.body.length; i++) {
        if (i % 16 == 0) {
            end_line(page);
            put(page, "  ");
        }
        if (i < attribute.body.length)
            put_format(page, " %02X", attribute.body.bytes[i]);
    }
    end_line(page);
}

static void print_code(struct page *page, const struct classfile_method *method)
{
    const struct classfile_code *code = &method->code;
    unsigned arguments = descriptor_parameter_count(classfile_utf8(page->file, method->descriptor).chars);
    put_line(page, "Code:");
    page->indent++;
    put_number(page, "stack=", code->max_stack, 0);
    put_number(page, ", locals=", code->max_locals, 0);
    put_number(page, ", args_size=", arguments + !(member_flags(method->attributes) & ACC_STATIC), 0);
    end_line(page);
    print_instructions(page, code);
    print_exception_table(page, code);
    print_attributes(page, code->attributes, NULL);
    page->indent--;
}

static void print_attribute(struct page *page, struct classfile_attribute attribute,
                            const struct printer *printer)
{
    struct cursor in = cursor_over(attribute.body.bytes, attribute.body.length);
    if (printer->shape != BARE) {
        put(page, printer->name);
        put(page, ": ");
    }
    if (printer->shape == BLOCK)
        end_line(page);
    page->indent += printer->shape == BLOCK;
    printer->print(page, &in);
    page->indent -= printer->shape == BLOCK;
    page->damaged |= cursor_failed(&in);
}

/* The parser has read only the class's own Record. */
static const struct printer *find_printer(const struct page *page, const uint8_t *attributes,
                                          struct utf8 name)
{
    for (const struct printer *printer = printers; printer < printers + COUNT_OF(printers); printer++)
        if (utf8_equal(name, utf8_of(printer->name)))
            return printer->print != print_components || attributes == page->file->attributes ? printer
                                                                                              : NULL;
    return NULL;
}

void print_attributes(struct page *page, const uint8_t *attributes, const struct classfile_method *method)
{
    struct classfile_attribute attribute;
    for (struct attribute_iterator all = classfile_attributes(attributes);
         classfile_next_attribute(&all, &attribute);) {
        struct utf8 name = classfile_utf8(page->file, attribute.name);
        const struct printer *printer;
        if (method && method->code.bytes && utf8_equal(name, UTF8("Code")))
            print_code(page, method);
        else if ((printer = find_printer(page, attributes, name)))
            print_attribute(page, attribute, printer);
        else
            print_unknown(page, attribute);
    }
}

void print_attribute_named(struct page *page, const uint8_t *attributes, const char *name)
{
    struct classfile_attribute attribute = { .body = classfile_attribute(page->file, attributes, name) };
    if (attribute.body.bytes)
        print_attribute(page, attribute, find_printer(page, attributes, utf8_of(name)));
}
