/* ZGC, in its first form (JDK 11 to 21) and its generational one (from 21).
 *
 * A reference keeps a colour beside the address. If the colour is out of date, the object may have moved
 * since, and a forwarding table says where to. */
#pragma once

#include "agent/readers/hotspot/vm.h"

void hs_z_open(struct hotspot *vm, const struct model_flags *flags);
/* 0 when the object has moved and cannot be followed. */
object_id hs_z_resolve(struct hotspot *vm, uint64_t reference);
struct model_space hs_z_usage(struct hotspot *vm);
