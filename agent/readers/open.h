/* Chooses the reader for a JVM's memory. */
#pragma once

#include "agent/model/reader.h"
#include "agent/target/memory.h"

/* Tells our VM from HotSpot by what libjvm.so exports, and refuses anything else by name. The memory must
 * outlive the reader. */
struct reader *reader_open(struct memory *memory, struct error *err);
