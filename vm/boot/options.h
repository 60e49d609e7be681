/* The VM's command line. */
#pragma once

#include "agent/base/error.h"

#include <jni.h>

/* Reads JAVA_TOOL_OPTIONS, `arguments` and _JAVA_OPTIONS into platform/flags.h, arguments.h and log.h. It
 * needs nothing else to be set up. On failure the caller prints the message, which may have several lines, on
 * standard error as it is. */
bool options_parse(const JavaVMInitArgs *arguments, struct error *err);

/* Obeys PrintCommandLineFlags and PrintFlagsFinal. Call it after heap_init, which settles the sizes. */
void options_print_flags(void);
