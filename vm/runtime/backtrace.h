/* Stack traces: the compact record that a Throwable holds, and the StackTraceElements made from it. */
#pragma once

#include "vm/model/frame.h"

struct trace_entry {
    struct method *method;
    unsigned bci;
};

/* Throwable.fillInStackTrace. A full heap leaves the trace empty. */
void backtrace_fill(struct thread *self, struct handle throwable);
/* Gives the throwable room for a trace, which backtrace_fill_reserved then records without allocating. */
void backtrace_reserve(struct thread *self, struct handle throwable);
void backtrace_fill_reserved(struct thread *self, struct object *throwable);
/* Entry `index` of the throwable's `depth`, from the top. */
struct trace_entry backtrace_entry(const struct object *throwable, int32_t index);
/* Whether the trace leaves out a hidden frame that was on top. */
bool backtrace_hides_top(const struct object *throwable);

/* Fills in a StackTraceElement. The caller keeps the method's class alive. */
bool trace_element_fill(struct thread *self, struct handle element, struct trace_entry entry);
