#include "agent/format/descriptor.h"

#include "agent/base/alloc.h"
#include "agent/base/mutf8.h"

/* Beyond ASCII, telling a letter from a symbol takes Unicode's tables. Such names harm nothing, so they pass.
 */
static bool is_identifier(struct utf8 name)
{
    const uint8_t *start = (const uint8_t *)name.chars, *end = start + name.length;
    for (const uint8_t *at = start; at < end;) {
        bool first = at == start;
        uint16_t unit = mutf8_next(&at, end);
        bool letter = unit >= 0x80 || (unsigned)((unit | 0x20) - 'a') < 26 || unit == '_' || unit == '$';
        if (!letter && (first || !(unit == 0 || (unit >= '0' && unit <= '9'))))
            return false;
    }
    return name.length > 0;
}

bool name_is_valid_field(struct utf8 name, bool identifiers)
{
    if (identifiers)
        return is_identifier(name);
    for (size_t i = 0; i < name.length; i++) {
        char c = name.chars[i];
        if (c == '.' || c == ';' || c == '[' || c == '/')
            return false;
    }
    return name.length > 0;
}

bool name_is_valid_method(struct utf8 name, bool identifiers)
{
    if (name.length > 0 && name.chars[0] == '<')
        return utf8_equal(name, UTF8("<init>")) || utf8_equal(name, UTF8("<clinit>"));
    return name_is_valid_field(name, identifiers) && !memchr(name.chars, '<', name.length) &&
           !memchr(name.chars, '>', name.length);
}

/* Old compilers wrote names with a slash first or last, and with parts that start with a digit. */
static bool is_old_class_name(struct utf8 name)
{
    const uint8_t *start = (const uint8_t *)name.chars, *end = start + name.length;
    uint16_t previous = 0;
    for (const uint8_t *at = start; at < end;) {
        const uint8_t *here = at;
        uint16_t unit = mutf8_next(&at, end);
        bool part_only = unit == 0 || (unit >= '0' && unit <= '9');
        if (unit == '/' ? previous == '/'
            : part_only ? here == start
                        : !is_identifier((struct utf8){ (const char *)here, at - here }))
            return false;
        previous = unit;
    }
    return name.length > 0;
}

static bool is_binary_name(struct utf8 name, bool identifiers)
{
    if (identifiers)
        return is_old_class_name(name);
    char previous = '/';
    for (size_t i = 0; i < name.length; i++) {
        char c = name.chars[i];
        if (c == '.' || c == ';' || c == '[' || (c == '/' && previous == '/'))
            return false;
        previous = c;
    }
    return previous != '/';
}

/* Returns the end of the field type at `at`, or NULL. */
static const char *skip_type(const char *at, const char *end, bool identifiers)
{
    const char *start = at;
    while (at < end && *at == '[')
        at++;
    if (at == end || at - start > MAX_ARRAY_DIMENSIONS)
        return NULL;
    if (*at != 'L')
        return *at != 'V' && descriptor_primitive_name(*at) ? at + 1 : NULL;
    const char *semicolon = memchr(at, ';', end - at);
    if (!semicolon || !is_binary_name((struct utf8){ at + 1, semicolon - at - 1 }, identifiers))
        return NULL;
    return semicolon + 1;
}

bool descriptor_is_valid_field(struct utf8 descriptor, bool identifiers)
{
    const char *end = descriptor.chars + descriptor.length;
    return skip_type(descriptor.chars, end, identifiers) == end;
}

bool name_is_valid_class(struct utf8 name, bool identifiers)
{
    if (name.length > 0 && name.chars[0] == '[')
        return descriptor_is_valid_field(name, identifiers);
    return is_binary_name(name, identifiers);
}

bool descriptor_is_valid_method(struct utf8 descriptor, bool identifiers)
{
    const char *at = descriptor.chars, *end = at + descriptor.length;
    if (at == end || *at != '(')
        return false;
    at++;
    while (at && at < end && *at != ')')
        at = skip_type(at, end, identifiers);
    if (!at || at == end)
        return false;
    at++;
    return (end - at == 1 && *at == 'V') || skip_type(at, end, identifiers) == end;
}

unsigned descriptor_parameter_count(const char *descriptor)
{
    unsigned count = 0;
    for (const char *at = descriptor + 1; *at != ')'; descriptor_next(&at))
        count++;
    return count;
}

unsigned descriptor_parameter_slots(const char *descriptor)
{
    unsigned slots = 0;
    for (const char *at = descriptor + 1; *at != ')'; descriptor_next(&at))
        slots += descriptor_slots(*at);
    return slots;
}

/* A class name may hold a parenthesis, so the parameters are stepped over one by one. */
struct utf8 descriptor_return_type(const char *descriptor)
{
    const char *at = descriptor + 1;
    while (*at != ')')
        descriptor_next(&at);
    at++;
    return descriptor_next(&at);
}

const char *descriptor_primitive_name(char kind)
{
    static const char *const names[128] = {
        ['B'] = "byte", ['C'] = "char",  ['D'] = "double", ['F'] = "float",   ['I'] = "int",
        ['J'] = "long", ['S'] = "short", ['V'] = "void",   ['Z'] = "boolean",
    };
    return (uint8_t)kind < COUNT_OF(names) ? names[(uint8_t)kind] : NULL;
}

struct utf8 name_package(struct utf8 class_name)
{
    const char *slash = memrchr(class_name.chars, '/', class_name.length);
    return (struct utf8){ class_name.chars, slash ? slash - class_name.chars : 0 };
}

struct utf8 name_to_slashes(char *name)
{
    for (char *dot = name; (dot = strchr(dot, '.'));)
        *dot = '/';
    return utf8_of(name);
}

static char *append_dotted(char *out, struct utf8 name)
{
    for (size_t i = 0; i < name.length; i++)
        *out++ = name.chars[i] == '/' ? '.' : name.chars[i];
    return out;
}

char *name_to_dotted(struct utf8 name)
{
    char *dotted = must_alloc(name.length + 1, 1);
    append_dotted(dotted, name);
    return dotted;
}

/* No character of a descriptor grows into more than "boolean, ". */
enum { SOURCE_GROWTH = 9 };

static char *append_source(char *out, struct utf8 type)
{
    struct utf8 element = descriptor_element(type);
    size_t rank = type.length - element.length;
    const char *primitive = descriptor_primitive_name(element.chars[0]);
    out = primitive ? stpcpy(out, primitive) : append_dotted(out, descriptor_class_name(element));
    while (rank-- > 0)
        out = stpcpy(out, "[]");
    return out;
}

char *descriptor_to_source(struct utf8 type)
{
    char *source = must_alloc(type.length, SOURCE_GROWTH);
    append_source(source, type);
    return source;
}

char *descriptor_parameters_to_source(const char *descriptor)
{
    char *source = must_alloc(descriptor_return_type(descriptor).chars - descriptor, SOURCE_GROWTH);
    char *out = source;
    for (const char *at = descriptor + 1; *at != ')';)
        out = append_source(out == source ? out : stpcpy(out, ", "), descriptor_next(&at));
    return source;
}
