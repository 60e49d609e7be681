/* Reads our own VM through its layout table, from inside, from another process or from a core. */
#pragma once

#include "agent/model/reader.h"
#include "agent/target/memory.h"

/* `table` is the address of LAYOUT_SYMBOL. The memory must outlive the reader. */
struct reader *cjvm_reader_open(struct memory *memory, target_addr table, struct error *err);
