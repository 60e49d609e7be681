#include "tools/cjstack/virtual.h"

#include "agent/base/file.h"
#include "agent/readers/text/thread_dump.h"
#include "agent/target/staging.h"

#include <string.h>

enum { FIRST_RELEASE_WITH_VIRTUAL_THREADS = 19 };

bool virtual_threads_add(struct jvm *jvm, const char *stage_dir, struct arena *arena,
                         struct model_threads *threads, struct error *err)
{
    if (threads->identity.release < FIRST_RELEASE_WITH_VIRTUAL_THREADS)
        return true;
    /* Stacks live in the heap, and their text is about as large. */
    struct staging_needs needs = { MIB, MAX(jvm->process.resident_bytes, 0), stage_dir };
    AUTO_CLOSE int connection = query_connect(jvm, err);
    CLEANUP(staging_close) struct staging staging = { 0 };
    if (connection < 0 || !staging_open(&staging, &jvm->process, connection, &needs, err))
        return false;
    const char *command = arena_format(arena, "Thread.dump_to_file -format=json \"%s\"", staging.path);
    const char *reply = query_exchange(jvm, connection, &(struct attach_request){ "jcmd", { command } },
                                       staging_written, &staging, arena, err);
    if (!reply)
        return false;
    if (strncmp(reply, "Created ", strlen("Created ")) != 0)
        return query_fail_quoting(jvm, command, reply, err);

    AUTO_CLOSE int fd = staging_take(&staging, err);
    if (fd < 0)
        return false;
    FILE *file = fdopen(fd, "r");
    if (!file)
        return error_from_errno(err, "cannot read the list of virtual threads");
    file_take(&fd);
    bool added = thread_dump_add_virtual(file, arena, threads, err);
    fclose(file);
    return added;
}
