/* From the flags to the sizes of the spaces. Private to vm/gc. */
#pragma once

#include "agent/base/error.h"

/* Chooses the collector, settles every size flag, and makes the spaces. */
bool sizes_create_heap(struct error *err);

/* Divides `size` bytes among eden and the survivor spaces, as far as their contents allow. */
void sizes_resize_young(size_t size);
/* Counts both survivor spaces. */
size_t sizes_young_capacity(void);
