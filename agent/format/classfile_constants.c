/* The constant pool: its entries, the links between them, and the spelling of what they name (JVMS 4.4). */
#include "agent/format/classfile_parser.h"

static bool is_plain_ascii(const uint8_t *bytes, size_t length)
{
    uint8_t seen = 0;
    for (size_t i = 0; i < length; i++)
        seen |= bytes[i] | (uint8_t)(bytes[i] - 1);
    return seen < 0x80;
}

/* Class files up to version 47 may spend more bytes on a character than it needs. */
static bool is_modified_utf8(const uint8_t *bytes, size_t length, bool allow_overlong)
{
    if (is_plain_ascii(bytes, length))
        return true;
    for (size_t i = 0; i < length;) {
        uint8_t lead = bytes[i++];
        if (lead != 0 && lead < 0x80)
            continue;
        unsigned following = lead >> 5 == 6 ? 1 : lead >> 4 == 14 ? 2 : 0;
        if (following == 0 || following > length - i)
            return false;
        unsigned unit = lead & 0x3F >> following;
        for (unsigned k = 0; k < following; k++) {
            if (bytes[i] >> 6 != 2)
                return false;
            unit = unit << 6 | (bytes[i++] & 0x3F);
        }
        if (!allow_overlong && (following == 1 ? unit != 0 && unit < 0x80 : unit < 0x800))
            return false;
    }
    return true;
}

static bool check_tag_version(struct parser *p, uint8_t tag, uint16_t since)
{
    return p->file->major_version >= since ||
           parser_fail(p, "Class file version does not support constant tag %u", tag);
}

/* Reads every entry but a UTF8. A long or double also fills `constant[1]`. */
static bool read_constant(struct parser *p, struct constant *constant)
{
    struct cursor *in = &p->in;
    switch (constant->tag) {
    case CONSTANT_INTEGER:
    case CONSTANT_FLOAT:
        constant->bits = cursor_be32(in);
        return true;
    case CONSTANT_LONG:
    case CONSTANT_DOUBLE:
        if (constant + 1 == p->file->constants + p->file->constant_count)
            return parser_fail(p, "Invalid constant pool entry %u", p->file->constant_count - 1);
        constant[0].bits = cursor_be32(in);
        constant[1].bits = cursor_be32(in);
        return true;
    case CONSTANT_CLASS:
    case CONSTANT_STRING:
        constant->first = cursor_be16(in);
        return true;
    case CONSTANT_METHOD_TYPE:
        constant->first = cursor_be16(in);
        return check_tag_version(p, constant->tag, CLASSFILE_JAVA_7);
    case CONSTANT_METHOD_HANDLE:
        constant->first = cursor_u8(in);
        constant->second = cursor_be16(in);
        return check_tag_version(p, constant->tag, CLASSFILE_JAVA_7);
    case CONSTANT_DYNAMIC:
    case CONSTANT_INVOKE_DYNAMIC:
        constant->first = cursor_be16(in);
        constant->second = cursor_be16(in);
        p->highest_bootstrap = MAX(p->highest_bootstrap, constant->first);
        return check_tag_version(p, constant->tag,
                                 constant->tag == CONSTANT_DYNAMIC ? CLASSFILE_JAVA_11 : CLASSFILE_JAVA_7);
    case CONSTANT_FIELDREF:
    case CONSTANT_METHODREF:
    case CONSTANT_INTERFACE_METHODREF:
    case CONSTANT_NAME_AND_TYPE:
        constant->first = cursor_be16(in);
        constant->second = cursor_be16(in);
        return true;
    case CONSTANT_MODULE:
    case CONSTANT_PACKAGE:
        if (p->file->major_version < CLASSFILE_JAVA_9)
            break;
        constant->first = cursor_be16(in);
        p->module_tag = p->module_tag ? p->module_tag : constant->tag;
        return true;
    }
    return parser_fail(p, "Unknown constant tag %u", constant->tag);
}

static bool read_constants(struct parser *p)
{
    struct classfile *file = p->file;
    for (unsigned i = 1; i < file->constant_count; i++) {
        struct constant *constant = &file->constants[i];
        constant->tag = cursor_u8(&p->in);
        if (constant->tag != CONSTANT_UTF8) {
            if (!read_constant(p, constant))
                return false;
            i += constant->tag == CONSTANT_LONG || constant->tag == CONSTANT_DOUBLE;
            continue;
        }
        constant->length = cursor_be16(&p->in);
        constant->bits = cursor_offset(&p->in);
        const uint8_t *bytes = cursor_bytes(&p->in, constant->length);
        if (p->check_fully && bytes && !is_modified_utf8(bytes, constant->length, file->major_version <= 47))
            return parser_fail(p, "Illegal UTF8 string in constant pool");
    }
    return parser_has_input(p);
}

static bool check_link(struct parser *p, uint16_t index, enum constant_tag tag)
{
    return parser_is(p, index, tag) || parser_fail(p, "Invalid constant pool index %u", index);
}

static bool check_handle_link(struct parser *p, unsigned index, struct constant handle)
{
    enum constant_tag tag = classfile_tag(p->file, handle.second);
    const char *expected = "a method";
    bool fits = tag == CONSTANT_METHODREF;
    if (handle.second == 0 || handle.second >= p->file->constant_count)
        return parser_fail(p, "Invalid constant pool index %u", handle.second);
    if (handle.first < REF_GET_FIELD || handle.first > REF_INVOKE_INTERFACE)
        return parser_fail(p, "Bad method handle kind at constant pool index %u", index);
    if (handle.first <= REF_PUT_STATIC) {
        expected = "a field";
        fits = tag == CONSTANT_FIELDREF;
    } else if (handle.first == REF_INVOKE_INTERFACE) {
        expected = "an interface method";
        fits = tag == CONSTANT_INTERFACE_METHODREF;
    } else if (handle.first == REF_INVOKE_STATIC || handle.first == REF_INVOKE_SPECIAL) {
        fits |= tag == CONSTANT_INTERFACE_METHODREF && p->file->major_version >= CLASSFILE_JAVA_8;
    }
    return fits || parser_fail_plainly(p, "Invalid constant pool index %u in class file %.*s (not %s)",
                                       handle.second, UTF8_ARGS(p->name), expected);
}

static bool check_links(struct parser *p, unsigned index)
{
    struct constant constant = p->file->constants[index];
    switch (constant.tag) {
    case CONSTANT_CLASS:
    case CONSTANT_STRING:
    case CONSTANT_METHOD_TYPE:
    case CONSTANT_MODULE:
    case CONSTANT_PACKAGE:
        return check_link(p, constant.first, CONSTANT_UTF8);
    case CONSTANT_NAME_AND_TYPE:
        return check_link(p, constant.first, CONSTANT_UTF8) && check_link(p, constant.second, CONSTANT_UTF8);
    case CONSTANT_FIELDREF:
    case CONSTANT_METHODREF:
    case CONSTANT_INTERFACE_METHODREF:
        return check_link(p, constant.first, CONSTANT_CLASS) &&
               check_link(p, constant.second, CONSTANT_NAME_AND_TYPE);
    case CONSTANT_DYNAMIC:
    case CONSTANT_INVOKE_DYNAMIC:
        return check_link(p, constant.second, CONSTANT_NAME_AND_TYPE);
    case CONSTANT_METHOD_HANDLE:
        return check_handle_link(p, index, constant);
    default:
        return true;
    }
}

bool check_field_name(struct parser *p, struct utf8 name)
{
    return name_is_valid_field(name, p->identifiers) ||
           parser_fail_plainly(p, "Illegal field name \"%.*s\" in class %.*s", UTF8_ARGS(name),
                               UTF8_ARGS(p->name));
}

bool check_method_name(struct parser *p, struct utf8 name)
{
    return name_is_valid_method(name, p->identifiers) ||
           parser_fail_plainly(p, "Illegal method name \"%.*s\" in class %.*s", UTF8_ARGS(name),
                               UTF8_ARGS(p->name));
}

static bool fail_signature(struct parser *p, const char *what, struct utf8 name, struct utf8 descriptor)
{
    return parser_fail_plainly(p, "%s \"%.*s\" in class %.*s has illegal signature \"%.*s\"", what,
                               UTF8_ARGS(name), UTF8_ARGS(p->name), UTF8_ARGS(descriptor));
}

bool check_field_descriptor(struct parser *p, struct utf8 name, struct utf8 descriptor)
{
    if (descriptor_is_valid_field(descriptor, p->identifiers))
        return true;
    size_t rank = 0;
    while (rank < descriptor.length && descriptor.chars[rank] == '[')
        rank++;
    if (rank > MAX_ARRAY_DIMENSIONS)
        return parser_fail(p, "Array type descriptor has more than 255 dimensions");
    return fail_signature(p, "Field", name, descriptor);
}

bool check_method_descriptor(struct parser *p, struct utf8 name, struct utf8 descriptor)
{
    bool valid = descriptor_is_valid_method(descriptor, p->identifiers);
    if (valid && name.length > 0 && name.chars[0] == '<') {
        valid = descriptor.chars[descriptor.length - 1] == 'V';
        if (p->file->major_version >= CLASSFILE_JAVA_7 && utf8_equal(name, UTF8("<clinit>")))
            valid = utf8_equal(descriptor, UTF8("()V"));
    }
    return valid || fail_signature(p, "Method", name, descriptor);
}

static bool check_name_and_type(struct parser *p, struct constant constant)
{
    struct utf8 name = classfile_utf8(p->file, constant.first);
    struct utf8 descriptor = classfile_utf8(p->file, constant.second);
    if (descriptor.length == 0 || name.length == 0)
        return parser_fail_plainly(p, "Illegal zero length constant pool entry at %u in class %.*s",
                                   descriptor.length == 0 ? constant.second : constant.first,
                                   UTF8_ARGS(p->name));
    if (descriptor.chars[0] == '(')
        return check_method_name(p, name) && check_method_descriptor(p, name, descriptor);
    return check_field_name(p, name) && check_field_descriptor(p, name, descriptor);
}

/* The NAME_AND_TYPE is checked in its own turn. What remains is that it is of the sort that `index` needs. */
static bool check_member(struct parser *p, unsigned index, bool is_method)
{
    struct utf8 name = classfile_member_name(p->file, index);
    struct utf8 descriptor = classfile_member_descriptor(p->file, index);
    if (descriptor.length == 0 || (descriptor.chars[0] == '(') != is_method)
        return fail_signature(p, is_method ? "Method" : "Field", name, descriptor);
    if (parser_is(p, index, CONSTANT_METHODREF) && name.length > 0 && name.chars[0] == '<' &&
        !utf8_equal(name, UTF8("<init>")))
        return parser_fail(p, "Bad method name at constant pool index %u",
                           classfile_name_and_type(p->file, index).first);
    return true;
}

static bool check_handle_name(struct parser *p, struct constant handle)
{
    bool constructs = handle.first == REF_NEW_INVOKE_SPECIAL;
    if (handle.first <= REF_PUT_STATIC ||
        constructs == utf8_equal(classfile_member_name(p->file, handle.second), UTF8("<init>")))
        return true;
    return parser_fail(p, "Bad %s name at constant pool index %u", constructs ? "constructor" : "method",
                       classfile_name_and_type(p->file, handle.second).first);
}

static bool check_spelling(struct parser *p, unsigned index)
{
    struct constant constant = p->file->constants[index];
    switch (constant.tag) {
    case CONSTANT_CLASS:
        return name_is_valid_class(classfile_text(p->file, index), p->identifiers) ||
               parser_fail(p, "Illegal class name \"%.*s\"", UTF8_ARGS(classfile_text(p->file, index)));
    case CONSTANT_NAME_AND_TYPE:
        return check_name_and_type(p, constant);
    case CONSTANT_FIELDREF:
    case CONSTANT_DYNAMIC:
        return check_member(p, index, false);
    case CONSTANT_METHODREF:
    case CONSTANT_INTERFACE_METHODREF:
    case CONSTANT_INVOKE_DYNAMIC:
        return check_member(p, index, true);
    case CONSTANT_METHOD_HANDLE:
        return check_handle_name(p, constant);
    case CONSTANT_METHOD_TYPE:
        return check_method_descriptor(p, UTF8(""), classfile_text(p->file, index));
    default:
        return true;
    }
}

bool parse_constants(struct parser *p)
{
    struct classfile *file = p->file;
    file->constant_count = cursor_be16(&p->in);
    if (file->constant_count == 0)
        return parser_fail(p, "Illegal constant pool size 0");
    file->constants = ARENA_ARRAY(p->arena, struct constant, file->constant_count);
    if (!read_constants(p))
        return false;
    for (unsigned i = 1; p->check_structure && i < file->constant_count; i++)
        if (!check_links(p, i))
            return false;
    for (unsigned i = 1; p->check_fully && i < file->constant_count; i++)
        if (!check_spelling(p, i))
            return false;
    return true;
}
