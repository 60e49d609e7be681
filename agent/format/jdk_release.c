#include "agent/format/jdk_release.h"

#include "agent/base/alloc.h"

#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>

#define USUAL_PLACES \
    "{/usr/lib/jvm,/usr/lib64/jvm,/usr/java,/opt/java,/opt,~/.sdkman/candidates/java,~/.jdks}/*"

bool jdk_home_inspect(struct jdk_home *jdk, const char *path, struct error *err)
{
    AUTO_FREE char *name = must_format("%s/release", path);
    FILE *release = fopen(name, "re");
    if (!release)
        return error_from_errno(err, "no JDK at %s", path);

    *jdk = (struct jdk_home){ 0 };
    snprintf(jdk->path, sizeof jdk->path, "%s", path);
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

static bool find_on_path(struct jdk_home *jdk)
{
    struct error ignored;
    AUTO_FREE char *folders = must_strdup(getenv("PATH") ?: "");
    for (char *rest = folders; rest;) {
        AUTO_FREE char *link = must_format("%s/java", strsep(&rest, ":"));
        AUTO_FREE char *java = realpath(link, NULL);
        if (java && jdk_home_inspect(jdk, dirname(dirname(java)), &ignored))
            return true;
    }
    return false;
}

static bool find_in_usual_places(struct jdk_home *jdk)
{
    struct error ignored;
    CLEANUP(globfree) glob_t homes = { 0 };
    glob(USUAL_PLACES, GLOB_BRACE | GLOB_TILDE, NULL, &homes);
    for (size_t i = 0; i < homes.gl_pathc; i++)
        if (jdk_home_inspect(jdk, homes.gl_pathv[i], &ignored))
            return true;
    return false;
}

bool jdk_home_find(struct jdk_home *jdk, const char *built_against, struct error *err)
{
    const char *chosen = getenv("CJVM_JDK");
    if (chosen && *chosen)
        return jdk_home_inspect(jdk, chosen, err);
    const char *java_home = getenv("JAVA_HOME");
    bool has_java_home = java_home && *java_home;
    struct error ignored;
    if ((has_java_home && jdk_home_inspect(jdk, java_home, err)) ||
        jdk_home_inspect(jdk, built_against, &ignored) || find_on_path(jdk) || find_in_usual_places(jdk))
        return true;
    static const char none[] = "found no JDK 17 on PATH, in /usr/lib/jvm or in the other usual places";
    return has_java_home ? error_wrap(err, "%s, and JAVA_HOME is of no use", none)
                         : error_set(err, "%s, and JAVA_HOME is not set", none);
}
