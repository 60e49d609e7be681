/* Finds the OpenJDK 17 whose class library the VM boots. */
#pragma once

#include "agent/base/error.h"

struct jdk_home {
    const char *path;
    char version[64]; /* such as 17.0.15+6 */
};

/* Takes $CJVM_JDK when it is set. Otherwise takes $JAVA_HOME if that is release 17, or else the JDK that
 * cjvm was built against. */
bool jdk_home_find(struct jdk_home *jdk, struct error *err);
