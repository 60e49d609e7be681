/* The C stack of the calling thread, for the crash report. */
#pragma once

#include <stdint.h>
#include <stdio.h>

/* Writes the frames from the one that holds `pc` downwards. It loads libraries and allocates freely, so it is
 * for a process that is thrown away afterwards. */
void native_stack_write(FILE *out, uintptr_t pc);
