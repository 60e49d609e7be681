#include "tools/common/staged_dump.h"

#include "agent/base/file.h"
#include "agent/readers/counters.h"
#include "agent/target/staging.h"

#include <string.h>

/* A dump is about as large as the heap's contents; at worst, with references widened to 8 bytes, twice that.
 * Classes and their names come on top. */
enum { WORST_GROWTH = 2, FIRST_RELEASE_WITH_GZIP = 15, FIRST_RELEASE_WITH_SEGMENTS = 22 };
#define METADATA_BYTES (4 * MIB)

static bool measure_heap(struct jvm *jvm, struct arena *arena, uint64_t *used, struct error *err)
{
    struct model_heap heap;
    if (!query_heap(jvm, arena, &heap, err)) {
        *used = MAX(jvm->process.resident_bytes, 0);
        return err->code == ENOSYS; /* early builds of JDK 8 */
    }
    *used = 0;
    for (int kind = MODEL_SPACE_WHOLE; kind <= MODEL_SPACE_OLD; kind++)
        if (heap.spaces[kind].present &&
            (kind == MODEL_SPACE_WHOLE || !heap.spaces[MODEL_SPACE_WHOLE].present))
            *used += MAX(heap.spaces[kind].used, 0);
    return true;
}

bool staged_dump_estimate(struct jvm *jvm, struct arena *arena, uint64_t *plain_bytes, struct error *err)
{
    if (!measure_heap(jvm, arena, plain_bytes, err))
        return false;
    *plain_bytes += METADATA_BYTES;
    return true;
}

bool staged_dump_take(struct jvm *jvm, const struct dump_order *order, dump_receiver *receive, void *context,
                      struct arena *arena, struct error *err)
{
    int release = counters_identity(&jvm->counters).release;
    bool jvm_compresses = !jvm->is_cjvm && release >= FIRST_RELEASE_WITH_GZIP;
    /* Newer JVMs write the objects to a second file, and hold them twice while they append it to the first.
     */
    int copies = !jvm->is_cjvm && (release == 0 || release >= FIRST_RELEASE_WITH_SEGMENTS) ? 2 : 1;
    struct staging_needs needs = { copies *
                                       (jvm_compresses ? staged_dump_final_bytes(order) : order->plain_bytes),
                                   copies * order->plain_bytes * WORST_GROWTH, order->stage_dir,
                                   order->destination };
    AUTO_CLOSE int connection = query_connect(jvm, err);
    CLEANUP(staging_close) struct staging staging = { 0 };
    if (connection < 0 || !staging_open(&staging, &jvm->process, connection, &needs, err))
        return false;
    const char *level = order->gzip_level ? arena_format(arena, "%d", order->gzip_level) : NULL;
    struct attach_request request = { "dumpheap", { staging.path, order->live ? "-live" : "-all", level } };
    const char *reply = query_exchange(jvm, connection, &request, staging_written, &staging, arena, err);
    if (!reply)
        return false;
    if (!strstr(reply, "Heap dump file created"))
        return query_fail_quoting(jvm, request.operation, reply, err);
    AUTO_CLOSE int staged = staging_take(&staging, err);
    return staged >= 0 && receive(context, staged, err);
}
