/* The file `release` at the top of a JDK. */
#pragma once

#include "agent/base/error.h"

struct jdk_home {
    const char *path;
    char version[64]; /* such as 17.0.15+6 */
};

/* Fails unless `path` holds a JDK of release 17, the one whose class library the VM boots. */
bool jdk_home_inspect(struct jdk_home *jdk, const char *path, struct error *err);

/* Takes $CJVM_JDK when it is set. Otherwise takes $JAVA_HOME if that is release 17, or else the JDK that
 * cjvm was built against. */
bool jdk_home_find(struct jdk_home *jdk, const char *built_against, struct error *err);
