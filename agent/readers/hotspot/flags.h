/* HotSpot's table of -XX flags. */
#pragma once

#include "agent/readers/hotspot/vm.h"

bool hs_read_flags(struct reader *reader, struct arena *arena, struct model_flags *out, struct error *err);
