#include "tools/cjmap/forced.h"

#include "agent/report/footprint.h"
#include "agent/report/heap.h"
#include "tools/common/tool.h"

bool forced_string_table(struct subject *subject, struct model_string_table *table, struct error *err)
{
    if (!subject_open_reader(subject, err))
        return false;
    bool read = subject_pause(subject, MIN(tool_timeout, NS_PER_SECOND), err) &&
                (!reader_is_collecting(subject->reader) ||
                 error_set(err, "the JVM is in the middle of a collection")) &&
                reader_string_table(subject->reader, table, err);
    return subject_resume(subject, read, err);
}

bool forced_histogram(struct subject *subject, struct arena *arena, struct model_histogram *histogram,
                      struct error *err)
{
    return subject_resume(subject, subject_pause_and_count(subject, arena, histogram, err), err);
}

bool show_regions(struct subject *subject, bool json, struct arena *arena, struct error *err)
{
    struct model_heap heap;
    subject->by_memory = true;
    if (!subject_open_reader(subject, err) || !subject_heap(subject, arena, &heap, err))
        return false;
    if (heap.region_count == 0)
        return error_set(err, "the regions of %s cannot be listed; -heap gives its totals",
                         model_collector_name(heap.collector));
    if (json)
        json_write(stdout, regions_json(&heap), false);
    else
        report_regions(stdout, &heap);
    return true;
}

static const char *tracking_summary(struct subject *subject, struct arena *arena)
{
    struct error err;
    struct model_flags flags;
    const struct model_flag *tracking = reader_flags(subject->reader, arena, &flags, &err)
                                            ? model_flags_find(&flags, "NativeMemoryTracking")
                                            : NULL;
    if (!tracking || strcmp(tracking->value, "off") == 0)
        return NULL;
    if (subject->by_memory)
        error_set(&err, "only the JVM can give it, and -F does not ask");
    const char *summary =
        subject->by_memory ? NULL : query_command(&subject->jvm, "VM.native_memory summary", arena, &err);
    if (!summary)
        tool_note("native memory tracking's detail is left out: %s", err.message);
    return summary;
}

bool show_native(struct subject *subject, bool json, struct arena *arena, struct error *err)
{
    if (tool_route.core)
        return error_set(err,
                         "-native needs a running JVM, as a core does not say which pages were resident");
    struct model_areas areas;
    if (!subject_open_reader(subject, err) ||
        !subject_resume(subject, reader_areas(subject->reader, arena, &areas, err), err))
        return false;
    struct footprint footprint;
    if (!footprint_measure(&subject->jvm.process, &areas, &footprint, err))
        return false;
    struct cgroup cgroup = cgroup_of_process(arena, &subject->jvm.process);
    struct cgroup_limits limits = cgroup_read(&cgroup);
    const char *tracking = tracking_summary(subject, arena);
    if (json)
        json_write(stdout, footprint_json(&footprint, &limits, tracking), false);
    else
        report_footprint(stdout, &footprint, &limits, tracking);
    return true;
}
