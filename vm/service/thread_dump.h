/* The thread dump of jstack, Thread.print and SIGQUIT. */
#pragma once

#include "agent/report/threads.h"
#include "vm/service/inspect.h"

/* `out` must not block. */
bool thread_dump_write(struct thread *self, struct thread_report_options options, FILE *out,
                       struct error *err);

/* Writes the threads and the heap's summary to standard output. The calling thread is not attached. */
void thread_dump_print(void);
