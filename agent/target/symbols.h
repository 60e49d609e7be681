/* ELF symbols of a library that the target has mapped. */
#pragma once

#include "agent/target/memory.h"

struct symbols;

/* Opens the mapped library whose file is named `file_name`, such as "libjvm.so". Exported symbols are read
 * from the target's memory, so they stay right when the file has been replaced. */
struct symbols *symbols_open(struct memory *memory, const char *file_name, struct error *err);
void symbols_close(struct symbols *symbols);

/* The address in the target of an exported symbol, or 0. */
target_addr symbols_find(struct symbols *symbols, const char *name);
/* The same for a symbol that only the file's full table has. 0 also when the file is stripped or gone. */
target_addr symbols_find_local(struct symbols *symbols, const char *name);
