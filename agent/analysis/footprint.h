/* Where a process's resident memory and swap go, from the kernel's count for each mapping and the VM's word
 * on what lies where. */
#pragma once

#include "agent/model/heap.h"
#include "agent/target/procfs.h"

/* The first parts are the model's areas. */
enum footprint_part {
    FOOTPRINT_DIRECT_BUFFERS = MODEL_AREA_KINDS,
    FOOTPRINT_FILES, /* libraries, the runtime image, mapped files */
    FOOTPRINT_OTHER, /* malloc, the collector's tables, the compilers */
    FOOTPRINT_PARTS,
};

struct footprint {
    struct footprint_size {
        int64_t resident, swapped;
    } parts[FOOTPRINT_PARTS], total;
    int64_t direct_buffer_bytes; /* reserved, or MODEL_UNKNOWN; its part is an estimate from this */
};

/* Sorts the areas. */
bool footprint_measure(const struct process *process, struct model_areas *areas, struct footprint *footprint,
                       struct error *err);

/* "heap", "direct buffers" */
const char *footprint_part_name(int part);
