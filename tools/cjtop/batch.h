/* Samples for scripts and logs: plain text with nothing cut, or one JSON object a line. */
#pragma once

#include "tools/cjtop/columns.h"

#include <stdio.h>

void batch_write(FILE *out, const struct picture *picture, bool as_json);
void batch_write_jvms(FILE *out, const struct jvm_row *rows, size_t count, bool as_json);
void batch_write_findings(FILE *out, const struct findings *findings);
