/* HotSpot's methods. */
#pragma once

#include "agent/readers/hotspot/klass.h"

struct hs_method {
    struct model_method model;
    target_addr constant_part, pool;
    target_addr code; /* the first bytecode */
    uint32_t code_size, name_index, max_locals;
    uint64_t checked_generation;
};

/* NULL unless `address` holds a method. */
const struct hs_method *hs_method_at(struct hotspot *vm, target_addr address);

/* MODEL_UNKNOWN when the class file gave none. */
int32_t hs_method_line(struct hotspot *vm, const struct hs_method *method, int32_t bci);
