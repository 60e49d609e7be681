#include "agent/format/jdk_release.h"

#include "agent/base/alloc.h"

#include <stdio.h>

bool jdk_home_inspect(struct jdk_home *jdk, const char *path, struct error *err)
{
    AUTO_FREE char *name = must_format("%s/release", path);
    FILE *release = fopen(name, "re");
    if (!release)
        return error_from_errno(err, "no JDK at %s", path);

    *jdk = (struct jdk_home){ .path = path };
    char line[256];
    while (fgets(line, sizeof line, release)) {
        /* Not every build records the longer form. */
        if (sscanf(line, "JAVA_RUNTIME_VERSION=\"%63[^\"]", jdk->version) == 1)
            break;
        sscanf(line, "JAVA_VERSION=\"%63[^\"]", jdk->version);
    }
    fclose(release);
    if (strtol(jdk->version, NULL, 10) != 17)
        return error_set(err, "the JDK at %s is release '%s'", path, jdk->version);
    return true;
}

bool jdk_home_find(struct jdk_home *jdk, const char *built_against, struct error *err)
{
    const char *chosen = getenv("CJVM_JDK");
    if (chosen && *chosen)
        return jdk_home_inspect(jdk, chosen, err);
    const char *java_home = getenv("JAVA_HOME");
    return (java_home && jdk_home_inspect(jdk, java_home, err)) || jdk_home_inspect(jdk, built_against, err);
}
