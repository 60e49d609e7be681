/* Thread dumps as text: HotSpot's from 8 to 25, and our own. */
#pragma once

#include "agent/base/arena.h"
#include "agent/base/error.h"
#include "agent/model/threads.h"

#include <stdio.h>

/* Parses one dump, passing over lines that do not belong to it. The model lives in the arena.
 *
 * HotSpot prints names as they are, so a header is read from its end, and a name may span lines. Who owns a
 * java.util.concurrent lock is known from a dump taken with -l, or else only within a deadlock. */
bool thread_dump_parse(const char *text, size_t length, struct arena *arena, struct model_threads *threads,
                       struct error *err);

/* Whether each name keeps to its header's line, with no newline or tab. Far quicker than parsing. */
bool thread_dump_has_plain_names(const char *text);

/* Adds the virtual threads of `json`, which is what Thread.dump_to_file -format=json writes. */
bool thread_dump_add_virtual(FILE *json, struct arena *arena, struct model_threads *threads,
                             struct error *err);

/* All threads of such a file, virtual or not, without their locks. */
bool thread_list_parse(const char *json, struct arena *arena, struct model_threads *threads,
                       struct error *err);

/* The Java release of a java.vm.version, in which JDK 8 calls itself 25. 0 when unknown. */
int release_of_vm_version(const char *vm_version);
