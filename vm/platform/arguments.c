#include "vm/platform/arguments.h"

#include "vm/platform/paths.h"

#include <string.h>

struct vm_arguments vm_arguments;

void vm_print(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (vm_arguments.vfprintf_hook ?: vfprintf)(stream, format, arguments);
    va_end(arguments);
    fflush(stream);
}

void vm_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = must_vformat(format, arguments);
    va_end(arguments);
    vm_print(stderr, VM_NAME " warning: %s\n", text);
}

static struct property *find_property(const char *key)
{
    VECTOR_FOREACH (property, &vm_arguments.properties)
        if (strcmp(property->key, key) == 0)
            return property;
    return NULL;
}

void property_set(const char *key, const char *value)
{
    struct property *property = find_property(key);
    char *copy = must_strdup(value);
    if (!property) {
        VECTOR_PUSH(&vm_arguments.properties, (struct property){ must_strdup(key), copy });
        return;
    }
    free((char *)property->value);
    property->value = copy;
}

void property_set_default(const char *key, const char *value)
{
    if (!find_property(key))
        property_set(key, value);
}

const char *property_get(const char *key)
{
    const struct property *property = find_property(key);
    return property ? property->value : NULL;
}

/* How closely a rule fits: 0 when it does not apply, and most for the class itself. */
static size_t rule_precision(const struct assertion_rule *rule, const char *dotted_name)
{
    if (!rule->is_package)
        return strcmp(rule->name, dotted_name) == 0 ? SIZE_MAX : 0;
    size_t length = strlen(rule->name);
    if (length == 0)
        return !strchr(dotted_name, '.');
    return strncmp(rule->name, dotted_name, length) == 0 && dotted_name[length] == '.' ? length : 0;
}

bool assertions_enabled_for(const char *class_name, bool in_boot_loader)
{
    bool enabled = in_boot_loader ? vm_arguments.system_assertions : vm_arguments.user_assertions;
    AUTO_FREE char *dotted_name = must_strdup(class_name);
    for (char *slash = dotted_name; (slash = strchr(slash, '/'));)
        *slash = '.';
    size_t best = 1;
    VECTOR_FOREACH (rule, &vm_arguments.assertion_rules) {
        size_t precision = rule_precision(rule, dotted_name);
        if (precision >= best) {
            best = precision;
            enabled = rule->enabled;
        }
    }
    return enabled;
}
