#include "tools/cjhat/capture.h"

#include "agent/base/file.h"
#include "tools/common/select.h"
#include "tools/common/staged_dump.h"
#include "tools/common/tool.h"

static bool keep_descriptor(void *context, int fd, struct error *err)
{
    *(int *)context = dup(fd);
    return *(int *)context >= 0 || error_from_errno(err, "cannot keep the dump open");
}

static int ask_for_dump(struct jvm *jvm, const struct request *request, const struct scratch *scratch,
                        struct error *err)
{
    SCOPED_ARENA(arena);
    struct dump_order order = { .stage_dir = request->stage_dir, .destination = scratch->directory };
    int fd = -1;
    if (staged_dump_estimate(jvm, &arena, &order.plain_bytes, err))
        staged_dump_take(jvm, &order, keep_descriptor, &fd, &arena, err);
    return fd;
}

int capture_heap(struct source_name name, const struct request *request, const struct scratch *scratch,
                 bool *partial UNUSED, struct error *err)
{
    if (name.is_core || request->forced) {
        error_set(err, "-F and --core need a reader of the JVM's memory, which this build lacks");
        return -1;
    }
    CLEANUP(jvm_close) struct jvm jvm = JVM_CLOSED;
    if (select_jvm(&jvm, name.word, TARGET_MUST_BE_NAMED, err))
        return ask_for_dump(&jvm, request, scratch, err);
    if (!select_parse_id(name.word))
        error_wrap(err, "there is no file %s", name.word);
    return -1;
}
