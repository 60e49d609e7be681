#pragma once

#include "tools/cjhat/request.h"
#include "tools/common/complete.h"

struct run;

struct command {
    const char *name;
    size_t sources;
    const char *operand; /* as the help shows it, in brackets if it is optional; NULL for none */
    const char *help;
    const char *options; /* those of its own, each followed by a space */
    size_t limit;
    bool (*run)(struct run *run, struct error *err);
};

const struct command *command_named(const char *name);
/* The list of commands, for --help. */
const char *command_help(struct arena *arena);
/* Offers the commands, and then what the chosen one takes. */
void command_complete(const struct completion *completion);

bool command_run(const struct request *request, struct error *err);
