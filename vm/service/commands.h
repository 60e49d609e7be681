/* The diagnostic commands of jcmd and of the DiagnosticCommand bean. */
#pragma once

#include "agent/base/error.h"
#include "vm/model/thread.h"

#include <stdio.h>

enum { COMMAND_MAX_PARAMETERS = 5 };

struct command_parameter {
    const char *name;          /* an option's begins with a dash; the others are given by position */
    const char *type;          /* BOOLEAN, INT or STRING */
    const char *default_value; /* may be NULL */
    const char *description;
    bool mandatory;
};

struct command_call {
    struct thread *self;
    FILE *out;
    const char *values[COMMAND_MAX_PARAMETERS]; /* in the parameters' order; a BOOLEAN is "true" or "false" */
};

static inline bool command_is_on(const struct command_call *call, unsigned parameter)
{
    return strcmp(call->values[parameter], "true") == 0;
}

struct command {
    const char *name, *description, *impact;
    bool (*run)(const struct command_call *call, struct error *err);
    struct command_parameter parameters[COMMAND_MAX_PARAMETERS]; /* up to the first with no name */
};

/* By name; the last has none. */
extern const struct command commands[];

const struct command *command_find(const char *name);

/* Runs a line such as "Thread.print -l", or several lines. `out` must not block: give it a memory stream.
 * Failure leaves no exception pending; the bean throws the message as an IllegalArgumentException. */
bool command_run(struct thread *self, const char *line, FILE *out, struct error *err);

/* For the table of commands. */
bool command_help(const struct command_call *call, struct error *err);
