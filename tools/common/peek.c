#include "tools/common/peek.h"

#include "agent/readers/open.h"

struct peek {
    struct memory *memory;
    struct reader *reader;
    struct error err;
};

static bool peek_open(struct peek *peek, const struct jvm *jvm)
{
    peek->memory = memory_open_process(jvm->process.pid, &peek->err);
    peek->reader = peek->memory ? reader_open(peek->memory, &peek->err) : NULL;
    return peek->reader;
}

static void peek_close(struct peek *peek)
{
    reader_close(peek->reader);
    memory_close(peek->memory);
}

void peek_counters(struct jvm *jvm)
{
    CLEANUP(peek_close) struct peek peek = { 0 };
    uint64_t address;
    size_t size;
    if (!jvm_has_counters(jvm) && peek_open(&peek, jvm) &&
        reader_counters(peek.reader, &address, &size, &peek.err))
        jvm_use_counters_at(jvm, address, size, &peek.err);
}

bool peek_flag(const struct jvm *jvm, const char *name, bool *enabled)
{
    CLEANUP(peek_close) struct peek peek = { 0 };
    SCOPED_ARENA(arena);
    struct model_flags flags;
    if (!peek_open(&peek, jvm) || !reader_flags(peek.reader, &arena, &flags, &peek.err))
        return false;
    *enabled = model_flags_enabled(&flags, name);
    return true;
}
