#include "vm/jni/libraries.h"

#include "agent/base/alloc.h"
#include "agent/base/mutf8.h"
#include "vm/jni/jni.h"
#include "vm/platform/paths.h"
#include "vm/runtime/call.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/strings.h"

#include <dlfcn.h>

enum { LONGEST_ESCAPE = sizeof "_0abcd" - 1 };

static void *libjava;

bool libjava_load(struct error *err)
{
    AUTO_FREE char *path = must_format("%s/libjava.so", vm_paths.library_folder);
    libjava = dlopen(path, RTLD_LAZY);
    return libjava || error_set(err, "Unable to load native library: %s", dlerror());
}

void *libjava_function(const char *name)
{
    void *function = dlsym(libjava, name);
    if (!function)
        vm_fatal("libjava.so lacks %s", name);
    return function;
}

static bool is_plain(uint16_t unit)
{
    return (unit >= '0' && unit <= '9') || (unit >= 'A' && unit <= 'Z') || (unit >= 'a' && unit <= 'z');
}

/* Appends `name`, which follows an underscore, and returns the new end. Returns NULL when a part of the name
 * begins with a digit that would read as an escape, since the result could then name another method. */
static char *append_escaped(char *out, struct utf8 name)
{
    const uint8_t *at = (const uint8_t *)name.chars, *end = at + name.length;
    for (bool part_begins = true; at < end;) {
        uint16_t unit = mutf8_next(&at, end);
        if (part_begins && unit >= '0' && unit <= '3')
            return NULL;
        part_begins = unit == '/';
        if (is_plain(unit) || unit == '/')
            *out++ = unit == '/' ? '_' : unit;
        else if (unit == '_' || unit == ';' || unit == '[')
            out = stpcpy(out, unit == '_' ? "_1" : unit == ';' ? "_2" : "_3");
        else
            out += sprintf(out, "_0%04x", unit);
    }
    *out = '\0';
    return out;
}

/* The caller frees the name. NULL when the method can have none. */
static char *symbol_name(const struct method *method, bool with_parameters)
{
    const char *descriptor = method->descriptor->text;
    struct utf8 parameters = { descriptor + 1, descriptor_return_type(descriptor).chars - descriptor - 2 };
    size_t length = method->holder->name->length + method->name->length + parameters.length;
    char *name = must_alloc(LONGEST_ESCAPE * length + sizeof "Java____", 1);
    char *end = append_escaped(stpcpy(name, "Java_"), symbol_utf8(method->holder->name));
    if (end)
        end = append_escaped(stpcpy(end, "_"), symbol_utf8(method->name));
    if (end && with_parameters)
        end = append_escaped(stpcpy(end, "__"), parameters);
    if (end)
        return name;
    free(name);
    return NULL;
}

/* The class library knows which libraries each loader has loaded. */
static void *find_in_loader(struct thread *self, struct loader *loader, const char *name)
{
    HANDLE_SCOPE(self);
    struct handle text = handle_new(self, string_of(self, name));
    if (exception_pending(self))
        return NULL;
    union value address =
        call_known(self, KNOWN_class_loader_find_native, CALL_ARGS({ { loader->object } }, { text }));
    return exception_pending(self) ? NULL : (void *)address.j;
}

void *native_function_find(struct thread *self, struct method *method)
{
    AUTO_FREE char *short_name = symbol_name(method, false);
    AUTO_FREE char *long_name = symbol_name(method, true);
    const char *names[] = { short_name, long_name };
    struct loader *loader = method->holder->loader->host;
    void *function = NULL;
    /* libjava's natives are needed before the class library can look for any. */
    for (size_t i = 0; i < COUNT_OF(names) && names[i] && !function && loader == &boot_loader; i++)
        function = dlsym(libjava, names[i]);
    for (size_t i = 0; i < COUNT_OF(names) && names[i] && !function && !exception_pending(self); i++)
        function = find_in_loader(self, loader, names[i]);
    if (!function && !exception_pending(self)) {
        AUTO_FREE char *name = method_java_name(method);
        throw_new(self, KNOWN_unsatisfied_link_error, "'%s'", name);
    }
    return function;
}
