/* Unwinds C frames and names their functions, with libdw. It reads the libraries that the target has mapped,
 * and nothing from a network. */
#pragma once

#include "agent/target/memory.h"

struct unwinder;

struct unwinder *unwinder_open(struct memory *memory, struct error *err);
void unwinder_close(struct unwinder *unwinder);

/* Stores the pc of each frame, innermost first, up to code that belongs to no library. Returns their number.
 */
size_t unwinder_unwind(struct unwinder *unwinder, const struct user_regs_struct *registers, target_addr *pcs,
                       size_t capacity);

struct code_name {
    const char *function; /* demangled; NULL when the library does not name it */
    const char *library;
};

/* Reads no target memory. The names last until the unwinder closes. */
struct code_name unwinder_name(struct unwinder *unwinder, target_addr pc);
