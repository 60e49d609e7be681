/* Finds the JDK, and sets the properties that describe it and the VM. */
#pragma once

#include "agent/base/error.h"

/* After the options are parsed. Fills in vm_paths. */
bool home_init(struct error *err);
