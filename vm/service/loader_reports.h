/* The commands that show where class metadata lies. */
#pragma once

#include "vm/service/commands.h"

bool command_classloader_stats(const struct command_call *call, struct error *err);
bool command_metaspace(const struct command_call *call, struct error *err);
