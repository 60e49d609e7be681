/* What libFuzzer calls. */
#pragma once

#include "agent/base/macros.h"

#pragma GCC visibility push(default)
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
#pragma GCC visibility pop
