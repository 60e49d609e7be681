#include "agent/report/footprint.h"

#include "agent/base/units.h"

#include <string.h>

static void write_row(FILE *out, const char *name, struct footprint_size size, int64_t total,
                      const char *remark)
{
    fprintf(out, "%-15s %9s %9s %7s%s\n", name, BYTES_TEXT(size.resident), BYTES_TEXT(size.swapped),
            PERCENT_TEXT(total > 0 ? (double)size.resident / (double)total : -1), remark);
}

static bool is_known(const struct footprint *footprint, int part)
{
    return part != FOOTPRINT_DIRECT_BUFFERS || footprint->direct_buffer_bytes != MODEL_UNKNOWN;
}

void report_footprint(FILE *out, const struct footprint *footprint, const struct cgroup_limits *limits,
                      const char *tracking)
{
    static const char *const remarks[FOOTPRINT_PARTS] = {
        [FOOTPRINT_FILES] = "  libraries, the runtime image, FileChannel.map",
        [FOOTPRINT_OTHER] = "  malloc, the collector's tables, the compilers",
    };
    const struct footprint_size unknown = { MODEL_UNKNOWN, MODEL_UNKNOWN };
    fprintf(out, "%-15s %9s %9s %7s\n", "", "resident", "swap", "share");
    for (int part = 0; part < FOOTPRINT_PARTS; part++)
        write_row(out, footprint_part_name(part),
                  is_known(footprint, part) ? footprint->parts[part] : unknown, footprint->total.resident,
                  remarks[part] ? remarks[part] : "");
    write_row(out, "total", footprint->total, footprint->total.resident, "");
    if (limits->memory_limit < 0)
        fputs("\nNo cgroup limits its memory.\n", out);
    else
        fprintf(out, "\nIts cgroup is limited to %s, and uses %s (%s) with all its processes.\n",
                BYTES_TEXT(limits->memory_limit), BYTES_TEXT(limits->memory_used),
                PERCENT_TEXT((double)limits->memory_used / (double)limits->memory_limit));
    if (tracking)
        text_write_lines(out, tracking, strlen(tracking));
}

static json_t *size_json(struct footprint_size size)
{
    return json_pack("{so so}", "resident", figure_json(size.resident), "swap", figure_json(size.swapped));
}

json_t *footprint_json(const struct footprint *footprint, const struct cgroup_limits *limits,
                       const char *tracking)
{
    json_t *parts = json_object();
    for (int part = 0; part < FOOTPRINT_PARTS; part++)
        json_object_set_new(parts, footprint_part_name(part),
                            is_known(footprint, part) ? size_json(footprint->parts[part]) : json_null());
    return json_pack("{so so so so so}", "parts", parts, "total", size_json(footprint->total), "cgroup_limit",
                     figure_json(limits->memory_limit), "cgroup_used", figure_json(limits->memory_used),
                     "tracking", text_json(tracking));
}
