#include "vm/boot/home.h"

#include "agent/format/jdk_release.h"
#include "vm/platform/arguments.h"
#include "vm/platform/paths.h"

#include <dlfcn.h>
#include <libgen.h>

/* A launcher does not say where its JDK is, but it has loaded that JDK's lib/libjli.so. */
static const char *launcher_home(void)
{
    Dl_info library;
    void *launch = dlsym(RTLD_DEFAULT, "JLI_Launch");
    char *path = launch && dladdr(launch, &library) ? realpath(library.dli_fname, NULL) : NULL;
    return path ? dirname(dirname(path)) : NULL;
}

static bool find_jdk(struct jdk_home *jdk, struct error *err)
{
    const char *home = launcher_home();
    if (!home)
        home = property_get("java.home");
    return home ? jdk_home_inspect(jdk, home, err) : jdk_home_find(jdk, CJVM_JDK, err);
}

static void set_library_paths(void)
{
    const char *extra = property_get("sun.boot.library.path"), *inherited = getenv("LD_LIBRARY_PATH");
    AUTO_FREE char *boot =
        must_format("%s%s%s", vm_paths.library_folder, extra ? ":" : "", extra ? extra : "");
    property_set("sun.boot.library.path", boot);
    /* Debian's HotSpot searches these, and its JNI packages rely on that. */
    AUTO_FREE char *user =
        must_format("%s%s/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:"
                    "/usr/lib/x86_64-linux-gnu:/usr/lib/jni:/lib:/usr/lib",
                    inherited ? inherited : "", inherited ? ":" : "");
    property_set_default("java.library.path", user);
}

bool home_init(struct error *err)
{
    static struct jdk_home jdk;
    if (!find_jdk(&jdk, err))
        return error_wrap(err, "cjvm needs OpenJDK 17");
    vm_paths = (struct vm_paths){ must_strdup(jdk.path), must_format("%s/lib", jdk.path), jdk.version };
    const struct property fixed[] = {
        { "java.vm.specification.name", "Java Virtual Machine Specification" },
        { "java.vm.specification.vendor", "Oracle Corporation" },
        { "java.vm.specification.version", "17" },
        { "java.vm.name", VM_NAME },
        { "java.vm.vendor", VM_VENDOR },
        { "java.vm.version", jdk.version },
        { "java.vm.info", VM_INFO },
        { "jdk.debug", "release" },
    };
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        property_set(fixed[i].key, fixed[i].value);
    property_set_default("java.home", jdk.path);
    property_set_default("java.class.path", getenv("CLASSPATH") ? getenv("CLASSPATH") : "");
    set_library_paths();
    return true;
}
