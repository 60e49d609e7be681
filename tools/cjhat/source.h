/* From a file, a running JVM or a core to a snapshot. A JVM's heap is first written to a nameless file, so
 * the JVM is held up for the dump alone and not for the analysis. */
#pragma once

#include "agent/report/holdings.h"
#include "tools/cjhat/request.h"

struct source {
    struct heap_origin origin;
    struct scratch scratch;
    struct hprof_reader *reader;
    struct heap_index index;
};

/* `source` is zeroed, and needs source_close whether or not these succeed. */
bool source_open(struct source *source, struct source_name name, const struct request *request,
                 struct error *err);
bool source_index(struct source *source, struct error *err);
void source_close(struct source *source);

/* Whether `path` leads to the file that the source is read from. */
bool source_is_file(struct source_name name, const char *path);
