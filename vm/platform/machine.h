/* What the machine, or the container, lets the VM use. */
#pragma once

#include "agent/base/macros.h"

/* At least 1. Follows ActiveProcessorCount, the affinity mask and the cgroup's quota. */
int machine_processor_count(void);
/* In bytes: the host's memory, or the cgroup's limit if that is less. */
uint64_t machine_memory(void);
/* The bytes that can be had now, from both the host and the cgroup, without swapping or being killed. */
uint64_t machine_available_memory(void);
