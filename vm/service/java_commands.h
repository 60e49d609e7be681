/* The commands whose work is done by the class library. A caller that is no Java thread becomes one
 * meanwhile. */
#pragma once

#include "vm/service/commands.h"

bool command_system_properties(const struct command_call *call, struct error *err);
bool command_agent_properties(const struct command_call *call, struct error *err);
bool command_run_finalization(const struct command_call *call, struct error *err);
bool command_finalizer_info(const struct command_call *call, struct error *err);
bool command_start_local_agent(const struct command_call *call, struct error *err);
