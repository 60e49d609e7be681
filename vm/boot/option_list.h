/* Gathers the VM's options from all their sources, in the order in which they apply. */
#pragma once

#include "agent/base/error.h"
#include "agent/base/vector.h"
#include "vm/platform/flags.h"

#include <jni.h>

struct option {
    const char *text; /* lasts as long as the VM */
    void *extra;      /* JavaVMOption's extraInfo */
    enum flag_origin origin;
};

typedef VECTOR(struct option) option_list;

/* JAVA_TOOL_OPTIONS, then `arguments`, then _JAVA_OPTIONS, with each -XX:VMOptionsFile replaced by its
 * contents. */
bool option_list_gather(option_list *options, const JavaVMInitArgs *arguments, struct error *err);
