/* The operations of the attach protocol. */
#pragma once

#include "agent/format/attach_wire.h"

#include <stdio.h>

/* Writes the reply's text to `out`. The calling thread is not attached. */
enum attach_status operation_run(const struct attach_request *request, FILE *out);
