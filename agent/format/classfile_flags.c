/* The combinations of access flags that JVMS 4.1, 4.5 and 4.6 allow. Rules that came with a release bind only
 * its class files and later ones. */
#include "agent/format/classfile_parser.h"

enum {
    VISIBILITY = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED,
    CLASS_FLAGS = ACC_PUBLIC | ACC_FINAL | ACC_SUPER | ACC_INTERFACE | ACC_ABSTRACT | ACC_SYNTHETIC |
                  ACC_ANNOTATION | ACC_ENUM,
    FIELD_FLAGS =
        VISIBILITY | ACC_STATIC | ACC_FINAL | ACC_VOLATILE | ACC_TRANSIENT | ACC_SYNTHETIC | ACC_ENUM,
    METHOD_FLAGS = VISIBILITY | ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_BRIDGE | ACC_VARARGS |
                   ACC_NATIVE | ACC_ABSTRACT | ACC_STRICT | ACC_SYNTHETIC,
};

static bool has_all(uint16_t flags, uint16_t wanted)
{
    return (flags & wanted) == wanted;
}

static bool has_one_visibility(uint16_t flags)
{
    return __builtin_popcount(flags & VISIBILITY) <= 1;
}

static uint16_t since(const struct parser *p, uint16_t version, uint16_t flags)
{
    return p->file->major_version >= version ? flags : 0;
}

static bool class_flags_are_legal(const struct parser *p, uint16_t flags)
{
    if (has_all(flags, ACC_ABSTRACT | ACC_FINAL))
        return false;
    if (flags & ACC_INTERFACE)
        return flags & ACC_ABSTRACT && !(flags & since(p, CLASSFILE_JAVA_5, ACC_SUPER | ACC_ENUM));
    return !(flags & since(p, CLASSFILE_JAVA_5, ACC_ANNOTATION));
}

bool accept_class_flags(struct parser *p, uint16_t *flags, bool is_inner)
{
    *flags &= CLASS_FLAGS | since(p, CLASSFILE_JAVA_9, ACC_MODULE) | (is_inner ? VISIBILITY | ACC_STATIC : 0);
    if (*flags & ACC_INTERFACE && p->file->major_version < CLASSFILE_JAVA_6)
        *flags |= ACC_ABSTRACT;
    if (*flags & ACC_MODULE && (p->check_fully || !p->check_structure)) {
        p->status = CLASSFILE_IS_MODULE;
        return parser_fail_plainly(p, "%.*s is not a class because access_flag ACC_MODULE is set",
                                   UTF8_ARGS(p->name));
    }
    return !p->check_fully || class_flags_are_legal(p, *flags) ||
           parser_fail_plainly(p, "Illegal class modifiers in class %.*s: 0x%X", UTF8_ARGS(p->name), *flags);
}

static bool field_flags_are_legal(const struct parser *p, uint16_t flags)
{
    if (!(p->file->flags & ACC_INTERFACE))
        return has_one_visibility(flags) && !has_all(flags, ACC_FINAL | ACC_VOLATILE);
    return has_all(flags, ACC_PUBLIC | ACC_STATIC | ACC_FINAL) &&
           !(flags & (ACC_PRIVATE | ACC_PROTECTED | ACC_VOLATILE | ACC_TRANSIENT |
                      since(p, CLASSFILE_JAVA_5, ACC_ENUM)));
}

bool accept_field_flags(struct parser *p, uint16_t *flags)
{
    *flags &= FIELD_FLAGS;
    return !p->check_fully || field_flags_are_legal(p, *flags) ||
           parser_fail_plainly(p, "Illegal field modifiers in class %.*s: 0x%X", UTF8_ARGS(p->name), *flags);
}

/* ACC_STRICT lost its meaning in Java 17. */
static uint16_t strict_flag(const struct parser *p)
{
    return p->file->major_version < CLASSFILE_JAVA_17 ? ACC_STRICT : 0;
}

static bool interface_method_flags_are_legal(const struct parser *p, uint16_t flags)
{
    if (p->file->major_version < CLASSFILE_JAVA_8)
        return has_all(flags, ACC_PUBLIC | ACC_ABSTRACT) &&
               !(flags &
                 (ACC_STATIC | ACC_FINAL | ACC_NATIVE |
                  since(p, CLASSFILE_JAVA_5, ACC_PRIVATE | ACC_PROTECTED | ACC_SYNCHRONIZED | ACC_STRICT)));
    if (!(flags & ACC_PUBLIC) == !(flags & ACC_PRIVATE) ||
        flags & (ACC_PROTECTED | ACC_FINAL | ACC_NATIVE | ACC_SYNCHRONIZED))
        return false;
    return !(flags & ACC_ABSTRACT && flags & (ACC_PRIVATE | ACC_STATIC | strict_flag(p)));
}

static bool method_flags_are_legal(const struct parser *p, uint16_t flags, struct utf8 name)
{
    if (p->file->flags & ACC_INTERFACE)
        return interface_method_flags_are_legal(p, flags);
    uint16_t forbidden = 0;
    if (utf8_equal(name, UTF8("<init>")))
        forbidden = ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_NATIVE | ACC_ABSTRACT |
                    since(p, CLASSFILE_JAVA_5, ACC_BRIDGE);
    else if (flags & ACC_ABSTRACT)
        forbidden = ACC_FINAL | ACC_NATIVE | ACC_PRIVATE | ACC_STATIC |
                    since(p, CLASSFILE_JAVA_5, ACC_SYNCHRONIZED | strict_flag(p));
    return has_one_visibility(flags) && !(flags & forbidden);
}

bool accept_method_flags(struct parser *p, uint16_t *flags, struct utf8 name)
{
    uint16_t given = *flags;
    *flags &= METHOD_FLAGS;
    if (utf8_equal(name, UTF8("<clinit>"))) {
        if (p->file->major_version >= CLASSFILE_JAVA_7 && !(given & ACC_STATIC))
            return parser_fail(p, "Method <clinit> is not static");
        *flags = ACC_STATIC | (given & since(p, CLASSFILE_JAVA_7, strict_flag(p)));
        return true;
    }
    return !p->check_fully || method_flags_are_legal(p, given, name) ||
           parser_fail_plainly(p, "Method %.*s in class %.*s has illegal modifiers: 0x%X", UTF8_ARGS(name),
                               UTF8_ARGS(p->name), given);
}
