/* What the VM offers to tools: counters, the attach socket, thread dumps on SIGQUIT and the crash report.
 * docs/service.md gives the design. Boot calls these, in this order. */
#pragma once

#include "vm/model/thread.h"

/* Catches SIGSEGV, SIGBUS, SIGILL, SIGFPE and SIGABRT, to write a report before the process dies. */
void crash_handler_install(void);

/* Once the options are parsed and the heap exists, before any Java code runs. Catches SIGQUIT. */
void service_init(void);

/* After initPhase3: opens the attach socket, and lets tools read the counters. */
void service_start(void);

/* Removes the counter file and the socket. From any thread, any number of times; safe in a signal handler. */
void service_stop(void);

/* For upcalls.out_of_memory: dumps the heap, exits or crashes, as the flags ask. */
void service_out_of_memory(struct thread *self, const char *message);
