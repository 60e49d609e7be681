#include "tools/cjhat/capture.h"

#include "agent/base/file.h"
#include "agent/report/heap_dump.h"
#include "tools/common/staged_dump.h"
#include "tools/common/subject.h"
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
    if (fd < 0)
        subject_suggest_forcing(err);
    return fd;
}

static int dump_from_memory(struct subject *subject, const struct scratch *scratch, bool *partial,
                            struct error *err)
{
    SCOPED_ARENA(arena);
    AUTO_CLOSE int fd = scratch_open_file(scratch, err);
    if (fd < 0)
        return -1;
    bool written = subject_pause_and_count(subject, &arena, &(struct model_histogram){ 0 }, err) &&
                   heap_dump_write(subject->reader, fd, (struct heap_dump_options){ 0 }, err);
    *partial = written && (subject->reader->gap || memory_is_partial(subject->memory));
    return subject_resume(subject, written, err) ? file_take(&fd) : -1;
}

int capture_heap(struct source_name name, const struct request *request, const struct scratch *scratch,
                 bool *partial, struct error *err)
{
    tool_route = (struct route_options){ request->forced, name.is_core ? name.word : NULL,
                                         name.is_core ? request->sysroot : NULL };
    CLEANUP(subject_close) struct subject subject;
    if (!subject_select(&subject, name.is_core ? NULL : name.word, TARGET_MUST_BE_NAMED, err)) {
        if (!name.is_core && !select_parse_id(name.word))
            error_wrap(err, "there is no file %s", name.word);
        return -1;
    }
    if (!subject_choose_heap_route(&subject, err))
        return -1;
    return subject.by_memory ? dump_from_memory(&subject, scratch, partial, err)
                             : ask_for_dump(&subject.jvm, request, scratch, err);
}
