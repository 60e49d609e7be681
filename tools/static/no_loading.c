/* Linked into the static tools in place of the two functions that would load a library. Those of a container
 * belong to another C library, and may be the target's own code. */
#include "agent/base/macros.h"

#include <pwd.h>
#include <stdio.h>

void *refuse_dlopen(const char *path, int flags) __asm__("__wrap_dlopen");
const char *name_from_passwd(uid_t uid, int null_if_unknown) __asm__("__wrap_user_from_uid");

/* libdw looks for the client of debuginfod, which the tools never use. */
void *refuse_dlopen(UNUSED const char *path, UNUSED int flags)
{
    return NULL;
}

/* libbsd's goes through the name service. The result lasts until the next call. */
const char *name_from_passwd(uid_t uid, int null_if_unknown)
{
    static char name[64];
    struct passwd *entry = NULL;
    FILE *file = fopen("/etc/passwd", "re");
    if (file) {
        do
            entry = fgetpwent(file);
        while (entry && entry->pw_uid != uid);
        fclose(file);
    }
    if (entry)
        snprintf(name, sizeof name, "%s", entry->pw_name);
    else
        snprintf(name, sizeof name, "%u", uid);
    return entry || !null_if_unknown ? name : NULL;
}
