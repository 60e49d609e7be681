/* Replies to attach operations and diagnostic commands, other than thread dumps. Results live in the arena.
 */
#pragma once

#include "agent/base/arena.h"
#include "agent/base/error.h"
#include "agent/model/heap.h"
#include "agent/model/objects.h"

/* VM.flags -all */
bool reply_parse_flags(const char *text, struct arena *arena, struct model_flags *flags, struct error *err);

/* VM.system_properties, in the syntax of java.util.Properties.store. */
struct model_properties reply_parse_properties(const char *text, struct arena *arena);

/* VM.stringtable. HotSpot gives no sizes for its shared table, so that is left out. */
bool reply_parse_string_table(const char *text, struct model_string_table *table, struct error *err);

/* inspectheap and GC.class_histogram */
bool reply_parse_histogram(const char *text, struct arena *arena, struct model_histogram *histogram,
                           struct error *err);

/* Corrects `heap` with the figures of GC.heap_info, which are current whereas counters may not be. */
bool reply_parse_heap_info(const char *text, struct model_heap *heap, struct error *err);

/* The same for the metaspace alone, from GC.heap_info or VM.metaspace. False if the text has no such line. */
bool reply_parse_metaspace(const char *text, struct model_heap *heap);
