/* HotSpot's performance counters, as found in /tmp/hsperfdata_USER/PID: a header, then a chain of entries.
 * An entry is its fixed part, a NUL-terminated name, and either a 64-bit integer or a byte vector that holds
 * a string. Our VM writes these structs; the parser reads any JVM's, and trusts none. */
#pragma once

#include "agent/base/error.h"
#include "agent/base/vector.h"

#define PERFDATA_MAGIC "\xCA\xFE\xC0\xC0"
enum { PERFDATA_LITTLE_ENDIAN = 1, PERFDATA_MAJOR = 2, PERFDATA_SUPPORTED = 1 };
enum { PERFDATA_LONG = 'J', PERFDATA_BYTES = 'B' };

/* The largest value that -XX:PerfDataMemorySize accepts. */
#define PERFDATA_MAX_SIZE (2 * MIB)

enum perfdata_units {
    PERFDATA_NO_UNITS = 1,
    PERFDATA_IN_BYTES,
    PERFDATA_IN_TICKS,
    PERFDATA_IN_EVENTS,
    PERFDATA_STRING,
    PERFDATA_IN_HERTZ,
};

enum perfdata_variability { PERFDATA_CONSTANT = 1, PERFDATA_MONOTONIC, PERFDATA_VARIABLE };

struct perfdata_header {
    uint8_t magic[4];
    uint8_t byte_order, major, minor;
    uint8_t accessible; /* 1 once the VM has started */
    int32_t used, overflow;
    int64_t modified_ticks;
    int32_t first_entry, entry_count;
};

struct perfdata_entry {
    int32_t length;        /* a multiple of 4 */
    int32_t name_offset;   /* from the entry's start */
    int32_t vector_length; /* 0 for an integer */
    uint8_t type, flags, units, variability;
    int32_t data_offset; /* from the entry's start */
};

struct counter {
    const char *name;
    const char *text; /* NULL for an integer */
    int64_t number;
    enum perfdata_units units;
    enum perfdata_variability variability;
    bool supported; /* one of the stable java.* names */
};

/* One reading of all counters, in the file's order. Zeroed, it is empty. */
struct perfdata {
    VECTOR(struct counter) counters;
    struct perfdata_header header;
};

/* Replaces what `data` held. Names and strings point into `bytes`, where strings that fill their vector are
 * cut by a NUL. */
bool perfdata_parse(struct perfdata *data, char *bytes, size_t length, struct error *err);
void perfdata_deinit(struct perfdata *data);

/* NULL when absent. */
const struct counter *perfdata_find(const struct perfdata *data, const char *name);
const char *perfdata_text(const struct perfdata *data, const char *name_format, ...) PRINTF_LIKE(2, 3);

/* Returns `absent` when there is no such integer. */
int64_t perfdata_number(const struct perfdata *data, int64_t absent, const char *name_format, ...)
    PRINTF_LIKE(3, 4);
