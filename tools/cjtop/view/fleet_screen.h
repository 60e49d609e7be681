/* The list of JVMs, from which Enter opens one. */
#pragma once

#include "agent/base/error.h"

/* Runs until the user quits. */
bool fleet_screen_run(int64_t interval_ns, struct error *err);
