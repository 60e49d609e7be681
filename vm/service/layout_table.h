/* The table of agent/format/layout.h, filled in for this build. */
#pragma once

#include <stdint.h>

uint64_t layout_table_address(void);
