#include "vm/loader/describe.h"

#include "vm/loader/records.h"
#include "vm/runtime/strings.h"

static const char *adopt(struct arena *texts, char *allocated)
{
    const char *text = allocated ? arena_strdup(texts, allocated) : NULL;
    free(allocated);
    return text;
}

const char *describe_class(struct arena *texts, const struct class *class)
{
    return adopt(texts, class_java_name(class));
}

const char *describe_name(struct arena *texts, struct utf8 internal_name)
{
    return adopt(texts, name_to_dotted(internal_name));
}

const char *describe_kind(const struct class *class)
{
    return class_is_interface(class)      ? "interface"
           : class->access & ACC_ABSTRACT ? "abstract class"
                                          : "class";
}

const char *describe_signature(struct arena *texts, const struct class *class, const struct symbol *name,
                               const struct symbol *descriptor)
{
    if (!descriptor_is_valid_method(symbol_utf8(descriptor), false))
        return arena_format(texts, "%s%s", name->text, descriptor->text);
    return arena_format(texts, "%s %s%s%s(%s)",
                        adopt(texts, descriptor_to_source(descriptor_return_type(descriptor->text))),
                        class ? describe_class(texts, class) : "", class ? "." : "", name->text,
                        adopt(texts, descriptor_parameters_to_source(descriptor->text)));
}

const char *describe_method(struct arena *texts, const struct method *method)
{
    return adopt(texts, method_java_name(method));
}

static const char *describe_class_loader(struct arena *texts, const struct object *class_loader)
{
    if (!class_loader)
        return "'bootstrap'";
    const struct object *name = JDK_REF(class_loader, class_loader_name_and_id);
    return name ? adopt(texts, string_to_utf8(name)) : describe_class(texts, object_class(class_loader));
}

const char *describe_loader(struct arena *texts, const struct loader *loader)
{
    return describe_class_loader(texts, loader_object(loader));
}

static bool starts_with(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The JDK's own modules all have one version, which would only be noise. */
static bool shows_version(const struct module *module)
{
    const char *location = module->links->location;
    return module->version && !(loader_is_privileged(module->loader) &&
                                (starts_with(location, "jrt:/java.") || starts_with(location, "jrt:/jdk.")));
}

static const char *describe_module(struct arena *texts, const struct class *class, bool parent)
{
    const struct module *module = class->module;
    const char *name = !module->name ? "unnamed module"
                       : shows_version(module)
                           ? arena_format(texts, "module %s@%s", module->name->text, module->version->text)
                           : arena_format(texts, "module %s", module->name->text);
    const char *text = arena_format(texts, "%s of loader %s", name, describe_loader(texts, class->loader));
    if (!parent || class->loader->host->permanent)
        return text;
    const struct object *parent_loader = JDK_REF(loader_object(class->loader), class_loader_parent);
    return arena_format(texts, "%s, parent loader %s", text, describe_class_loader(texts, parent_loader));
}

const char *describe_place(struct arena *texts, const struct class *class, bool parent)
{
    return arena_format(texts, "%s is in %s", describe_class(texts, class),
                        describe_module(texts, class, parent));
}

const char *describe_places(struct arena *texts, const struct class *a, const struct class *b)
{
    if (a->module != b->module)
        return arena_format(texts, "%s; %s", describe_place(texts, a, false),
                            describe_place(texts, b, false));
    return arena_format(texts, "%s and %s are in %s", describe_class(texts, a), describe_class(texts, b),
                        describe_module(texts, a, false));
}

const char *describe_lineages(struct arena *texts, const struct class *a, const struct class *b)
{
    return arena_format(texts, "%s; %s", describe_place(texts, a, true), describe_place(texts, b, true));
}

const char *describe_message(struct arena *texts, const struct object *throwable)
{
    return adopt(texts, string_to_utf8(JDK_REF(throwable, throwable_message)));
}
