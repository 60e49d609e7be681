#include "agent/readers/open.h"

#include "agent/format/layout.h"
#include "agent/readers/cjvm/reader.h"
#include "agent/readers/hotspot/reader.h"

static bool has_mapped(const struct memory *memory, const char *prefix)
{
    size_t count;
    const struct memory_mapping *mappings = memory_mappings(memory, &count);
    for (size_t i = 0; i < count; i++)
        if (strncmp(basename(mappings[i].path), prefix, strlen(prefix)) == 0)
            return true;
    return false;
}

struct reader *reader_open(struct memory *memory, struct error *err)
{
    if (has_mapped(memory, "libj9vm")) {
        error_set(err, "this is OpenJ9, whose memory cannot be read; HotSpot's and cjvm's can");
        return NULL;
    }
    struct symbols *symbols = symbols_open(memory, "libjvm.so", err);
    if (!symbols) {
        if (!has_mapped(memory, "libjvm.so") && !memory_is_partial(memory))
            error_wrap(err, "this is not a JVM");
        return NULL;
    }
    if (symbols_find(symbols, HOTSPOT_SYMBOL))
        return hotspot_reader_open(memory, symbols, err);
    target_addr table = symbols_find(symbols, LAYOUT_SYMBOL);
    symbols_close(symbols);
    if (table)
        return cjvm_reader_open(memory, table, err);
    error_set(err, "its libjvm.so does not describe its structures, as HotSpot's and cjvm's do");
    return NULL;
}
