/* The tables that only the JVM can make, as JSON. */
#pragma once

#include <jansson.h>

/* From VM.classloader_stats */
json_t *class_loaders_json(const char *reply);

/* From GC.finalizer_info */
json_t *finalizers_json(const char *reply);
