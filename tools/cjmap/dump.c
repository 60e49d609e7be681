#include "tools/cjmap/dump.h"

#include "agent/base/clock.h"
#include "agent/base/file.h"
#include "agent/base/output_file.h"
#include "agent/base/units.h"
#include "agent/readers/counters.h"
#include "agent/report/text.h"
#include "agent/target/staging.h"
#include "tools/common/tool.h"

#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <zlib.h>

/* A dump is about as large as the heap's contents; at worst, with references widened to 8 bytes, twice that.
 * Classes and their names come on top, and gzip usually leaves under a quarter. */
enum { WORST_GROWTH = 2, USUAL_COMPRESSION = 4, FIRST_RELEASE_WITH_GZIP = 15 };
#define METADATA_BYTES (4 * MIB)
#define COPY_BYTES (4 * MIB)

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

static bool check_room(const struct output_file *out, uint64_t needed, struct error *err)
{
    struct statfs system;
    if (fstatfs(fileno(out->stream), &system) != 0)
        return error_from_errno(err, "cannot find the free space for %s", out->path);
    uint64_t room = system.f_bavail * system.f_bsize;
    return !system.f_blocks || room >= needed ||
           error_set(err, "%s needs about %s, and its filesystem has %s free; write elsewhere, or add gz=1",
                     out->path, BYTES_TEXT(needed), BYTES_TEXT(room));
}

/* A file on the destination's own mount needs no copy: it takes the place of the nameless output. */
static bool adopt(int staged, const struct output_file *out)
{
    struct statx from, to;
    return !out->hidden_path && statx(staged, "", AT_EMPTY_PATH, STATX_MNT_ID, &from) == 0 &&
           statx(fileno(out->stream), "", AT_EMPTY_PATH, STATX_MNT_ID, &to) == 0 &&
           (from.stx_mask & STATX_MNT_ID) && from.stx_mnt_id == to.stx_mnt_id &&
           from.stx_dev_minor == to.stx_dev_minor && fchown(staged, geteuid(), getegid()) == 0 &&
           fchmod(staged, 0600) == 0 && dup2(staged, fileno(out->stream)) >= 0;
}

/* Level 0 copies as it is. What has been copied is given back at once, as both files may share a disk. */
static bool copy(int staged, uint64_t size, int gzip_level, const struct output_file *out, struct error *err)
{
    const char mode[] = { 'w', gzip_level ? '0' + gzip_level : 'T', '\0' };
    gzFile sink = gzdopen(dup(fileno(out->stream)), mode);
    if (!sink)
        return error_from_errno(err, "cannot write %s", out->path);
    AUTO_FREE char *buffer = must_alloc(COPY_BYTES, 1);
    ssize_t count;
    for (off_t done = 0; (count = read(staged, buffer, COPY_BYTES)) > 0; done += count) {
        fallocate(staged, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, done, count);
        if (gzwrite(sink, buffer, count) != count)
            break;
        progress_show("copying the dump", done, size);
    }
    if (count != 0)
        error_from_errno(err, "cannot copy the dump to %s", out->path);
    bool closed = gzclose(sink) == Z_OK;
    return count == 0 && (closed || error_from_errno(err, "cannot write %s", out->path));
}

static bool deliver(const struct staging *staging, int gzip_level, struct output_file *out, struct error *err)
{
    AUTO_CLOSE int staged = staging_take(staging, err);
    if (staged < 0)
        return false;
    struct stat status;
    char magic[2];
    if (fstat(staged, &status) != 0 || pread(staged, magic, sizeof magic, 0) != sizeof magic)
        return error_set(err, "JVM %d wrote an empty dump", staging->process->pid);
    if (memcmp(magic, "\x1f\x8b", sizeof magic) == 0) /* older JVMs ignore the level */
        gzip_level = 0;
    return ((!gzip_level && adopt(staged, out)) || copy(staged, status.st_size, gzip_level, out, err)) &&
           output_file_commit(out, err);
}

static bool write_dump(struct jvm *jvm, const struct request *request, struct arena *arena, struct error *err)
{
    CLEANUP(output_file_discard) struct output_file out = { 0 };
    uint64_t used;
    if (!output_file_open(&out, request->file, request->force, err) || !measure_heap(jvm, arena, &used, err))
        return false;
    uint64_t plain = used + METADATA_BYTES, final = request->gzip_level ? plain / USUAL_COMPRESSION : plain;
    bool jvm_compresses =
        !jvm->is_cjvm && counters_identity(&jvm->counters).release >= FIRST_RELEASE_WITH_GZIP;
    struct staging_needs needs = { jvm_compresses ? final : plain, plain * WORST_GROWTH, request->stage_dir,
                                   dirname(arena_strdup(arena, request->file)) };
    if (!check_room(&out, final, err))
        return false;

    AUTO_CLOSE int connection = query_connect(jvm, err);
    CLEANUP(staging_close) struct staging staging = { 0 };
    if (connection < 0 || !staging_open(&staging, &jvm->process, connection, &needs, err))
        return false;
    const char *level = request->gzip_level ? arena_format(arena, "%d", request->gzip_level) : NULL;
    struct attach_request order = { "dumpheap", { staging.path, request->live ? "-live" : "-all", level } };
    const char *reply = query_exchange(jvm, connection, &order, staging_written, &staging, arena, err);
    if (!reply)
        return false;
    if (!strstr(reply, "Heap dump file created"))
        return query_fail_quoting(jvm, order.operation, reply, err);
    return deliver(&staging, request->gzip_level, &out, err);
}

bool dump_heap(struct jvm *jvm, const struct request *request, struct arena *arena, struct error *err)
{
    int64_t start = clock_now();
    if (!write_dump(jvm, request, arena, err))
        return false;
    progress_end();
    double seconds = (double)(clock_now() - start) / NS_PER_SECOND;
    struct stat status;
    AUTO_FREE char *path = realpath(request->file, NULL);
    if (!path || stat(path, &status) != 0)
        return error_from_errno(err, "%s is gone again", request->file);
    if (request->json)
        json_write(stdout,
                   json_pack("{so sI sb sf}", "file", text_json(path), "bytes", (json_int_t)status.st_size,
                             "live", request->live, "seconds", seconds),
                   false);
    else
        printf("Dumping heap to %s ...\nHeap dump file created [%jd bytes in %.3f secs]\n",
               text_harmless(arena, path), (intmax_t)status.st_size, seconds);
    return true;
}
