/* The parts of the listing. The parser has checked the constant pool's own links and the members' names and
 * descriptors; every other index may be wrong, and then stands as "#N". */
#pragma once

#include "tools/cjavap/page.h"
#include "tools/cjavap/source.h"

/* class.c */
void print_class(struct page *page, const struct class_source *source);
/* As in the file, where the parser gives the flags that a VM sees. */
uint16_t class_flags(const struct classfile *file);
uint16_t member_flags(const uint8_t *attributes);
bool is_shown(const struct page *page, uint16_t flags);
/* The declaration of a field or record component, up to its name. */
void put_variable(struct page *page, uint16_t name, uint16_t descriptor, const uint8_t *attributes);

/* constants.c */
void print_constant_pool(struct page *page);
/* java/lang/Object."<init>":()V */
void put_constant(struct page *page, unsigned index);
/* The same after its kind, and without the class if that is the one being printed. */
void put_tagged_constant(struct page *page, unsigned index);
/* "#12", and the constant as a comment. Nothing follows for index 0. */
void print_reference(struct page *page, unsigned index);
/* The text of a UTF8, CLASS, MODULE or PACKAGE, unquoted. */
void put_name(struct page *page, unsigned index, enum text_style style);

/* signatures.c: in the Java language's spelling. Descriptors are signatures too. A malformed one marks the
 * page as damaged. */
void put_field_type(struct page *page, struct utf8 signature, enum text_style style);
void put_class_signature(struct page *page, struct utf8 signature);
/* The pieces of a method's declaration, which do not come in the signature's order. */
struct method_signature {
    struct utf8 type_parameters, parameters, result, exceptions;
};

struct method_signature split_method_signature(struct page *page, struct utf8 signature);
void put_type_parameters(struct page *page, struct utf8 parameters);
/* Joined by commas. */
void put_types(struct page *page, struct utf8 types, enum text_style style);

/* attributes.c. `method` is the one that they belong to, or NULL. */
void print_attributes(struct page *page, const uint8_t *attributes, const struct classfile_method *method);
/* Only the first with this name. */
void print_attribute_named(struct page *page, const uint8_t *attributes, const char *name);

/* Each prints the body of one kind of attribute, from its cursor. */
typedef void attribute_printer(struct page *page, struct cursor *in);

/* code.c */
void print_instructions(struct page *page, const struct classfile_code *code);
void print_exception_table(struct page *page, const struct classfile_code *code);
attribute_printer print_line_numbers, print_local_variables, print_stack_map;

/* annotations.c */
attribute_printer print_annotations, print_parameter_annotations, print_type_annotations,
    print_annotation_default;

/* modules.c */
attribute_printer print_dotted, print_module, print_module_packages, print_module_hashes, print_module_target,
    print_module_resolution;
/* These read the Module attribute too. */
void put_module_heading(struct page *page, struct cursor in);
void print_module_directives(struct page *page, struct cursor in);

/* json.c */
void print_class_json(struct page *page, const struct class_source *source);

/* Counts a table's rows down, and stops early at the end of a damaged attribute. */
#define ROWS(row, count, in) \
    for (unsigned row = 0, rows_##row = (count); row < rows_##row && !cursor_failed(in); row++)
