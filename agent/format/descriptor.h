/* Names and descriptors as class files spell them (JVMS 4.2 and 4.3). */
#pragma once

#include "agent/base/macros.h"

#include <string.h>

/* Modified UTF-8 that lies in someone else's memory, with no NUL after it. */
struct utf8 {
    const char *chars;
    size_t length;
};

#define UTF8(literal) ((struct utf8){ literal, sizeof(literal) - 1 })
/* The arguments for a "%.*s" conversion. */
#define UTF8_ARGS(text) (int)(text).length, (text).chars

static inline struct utf8 utf8_of(const char *text)
{
    return (struct utf8){ text, strlen(text) };
}

static inline bool utf8_equal(struct utf8 a, struct utf8 b)
{
    return a.length == b.length && memcmp(a.chars, b.chars, a.length) == 0;
}

enum { MAX_ARRAY_DIMENSIONS = 255, MAX_PARAMETER_SLOTS = 255 };

/* Checks, for any bytes at all. Class files older than version 49 (`identifiers`) spell names as the Java
 * language does; later ones only keep clear of a few separators. */

bool name_is_valid_field(struct utf8 name, bool identifiers);
bool name_is_valid_method(struct utf8 name, bool identifiers);
/* A name such as java/lang/Object, or an array's descriptor. */
bool name_is_valid_class(struct utf8 name, bool identifiers);
bool descriptor_is_valid_field(struct utf8 descriptor, bool identifiers);
bool descriptor_is_valid_method(struct utf8 descriptor, bool identifiers);

/* The rest take valid descriptors. A type's first character is its kind: one of "BCDFIJSZV", 'L' or '['. */

static inline bool descriptor_is_reference(char kind)
{
    return kind == 'L' || kind == '[';
}

/* The local variables or operand stack words that a value takes. */
static inline unsigned descriptor_slots(char kind)
{
    return kind == 'V' ? 0 : kind == 'J' || kind == 'D' ? 2 : 1;
}

/* Returns the type that starts at `*at` and steps past it. The parameters of a method are read so:
 *     for (const char *at = descriptor + 1; *at != ')';) { struct utf8 type = descriptor_next(&at); ... } */
static inline struct utf8 descriptor_next(const char **at)
{
    const char *start = *at, *last = start;
    while (*last == '[')
        last++;
    if (*last == 'L')
        last = rawmemchr(last, ';');
    *at = last + 1;
    return (struct utf8){ start, *at - start };
}

/* Neither counts a receiver. */
unsigned descriptor_parameter_count(const char *descriptor);
unsigned descriptor_parameter_slots(const char *descriptor);
struct utf8 descriptor_return_type(const char *descriptor);

/* The name by which a reference type is loaded: an array's descriptor, or what lies between 'L' and ';'. */
static inline struct utf8 descriptor_class_name(struct utf8 type)
{
    return type.chars[0] == 'L' ? (struct utf8){ type.chars + 1, type.length - 2 } : type;
}

/* The type without its array dimensions. */
static inline struct utf8 descriptor_element(struct utf8 type)
{
    while (type.chars[0] == '[')
        type = (struct utf8){ type.chars + 1, type.length - 1 };
    return type;
}

/* "int" for 'I' and so on, or NULL when `kind` is neither a primitive nor void. */
const char *descriptor_primitive_name(char kind);

/* The package of a class that is no array, with slashes; empty for the unnamed package. */
struct utf8 name_package(struct utf8 class_name);

/* Turns java.lang.String into java/lang/String, in place. */
struct utf8 name_to_slashes(char *name);

/* The Java language's spellings. The caller frees the result. */

/* java/lang/String gives java.lang.String. */
char *name_to_dotted(struct utf8 name);
/* [Ljava/lang/String; gives java.lang.String[]. */
char *descriptor_to_source(struct utf8 type);
/* (I[J)V gives "int, long[]". */
char *descriptor_parameters_to_source(const char *descriptor);
