/* Reads HotSpot 8, 11, 17, 21 and 25 from outside, guided by the tables that its libjvm.so exports. On other
 * releases it gives the identity, flags and heap summary, and refuses the rest by name. */
#pragma once

#include "agent/model/reader.h"
#include "agent/target/symbols.h"

#define HOTSPOT_SYMBOL "gHotSpotVMStructs"

/* Takes over `symbols`, which are those of libjvm.so, even when it fails. */
struct reader *hotspot_reader_open(struct memory *memory, struct symbols *symbols, struct error *err);
