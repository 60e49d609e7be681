/* The sections of jinfo's report, for facts read from memory and not worded by the JVM. */
#pragma once

#include "agent/model/identity.h"

#include <stdio.h>

/* In the syntax of a properties file. */
void write_properties(FILE *out, const struct model_properties *properties);
/* Those that differ from their defaults, by name. Sorts them. */
void write_flags(FILE *out, struct model_flags *flags);
void write_arguments(FILE *out, const struct model_identity *identity);
/* "-XX:+Name" or "-XX:Name=value" */
void write_flag(FILE *out, const struct model_flag *flag);
