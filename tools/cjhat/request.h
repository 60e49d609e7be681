/* What the command line asks for. */
#pragma once

#include "agent/analysis/heap_groups.h"
#include "agent/analysis/heap_query.h"
#include "agent/readers/hprof/hprof_reader.h"

struct source_name {
    const char *word;
    bool is_core;
};

struct request {
    const struct command *command;
    struct source_name sources[2];
    const char *operand; /* the object, class or file that follows the sources, or NULL */
    struct hprof_options reading;
    uint64_t memory; /* 0 for what the machine can spare */
    const char *sysroot, *stage_dir;
    size_t limit;
    long depth, gzip_level;
    enum heap_grouping grouping;
    enum heap_order order;
    struct heap_query query;
    bool json, forced, replace, shallow, weak, reachable;
    struct arena arena;
};

/* Exits for --help and for wrong usage. */
void request_parse(struct request *request, int argc, char **argv);
void request_deinit(struct request *request);
