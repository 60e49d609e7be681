#include "vm/platform/arguments.h"
#include "vm/platform/flags.h"
#include "vm/safepoint/safepoint.h"
#include "vm/service/heap_inspection.h"
#include "vm/service/service.h"

#include <sys/stat.h>
#include <unistd.h>

enum { EXIT_OUT_OF_MEMORY = 3 };

/* HeapDumpPath names the file, or a folder for it. */
static char *dump_path(void)
{
    const char *given = vm_flags.HeapDumpPath ?: "";
    struct stat status;
    if (*given && (stat(given, &status) != 0 || !S_ISDIR(status.st_mode)))
        return must_strdup(given);
    return must_format("%s%sjava_pid%d.hprof%s", given, *given && given[strlen(given) - 1] != '/' ? "/" : "",
                       getpid(), vm_flags.HeapDumpGzipLevel ? ".gz" : "");
}

static void dump_heap(struct thread *self, const char *message)
{
    AUTO_FREE char *path = dump_path();
    struct heap_dump_request request = { .path = path,
                                         .gzip_level = vm_flags.HeapDumpGzipLevel,
                                         .before_exit = true };
    struct error error;
    printf("java.lang.OutOfMemoryError: %s\n", message);
    if (!heap_inspection_dump(self, &request, stdout, &error))
        puts(error.message);
    fflush(stdout);
}

void service_out_of_memory(struct thread *self, const char *message)
{
    /* Only the first error counts, and threads that follow it wait until it has been dealt with. */
    static struct mutex lock;
    static bool reported;
    BLOCKING_MUTEX_SCOPE(self, &lock);
    if (reported)
        return;
    reported = true;
    if (vm_flags.HeapDumpOnOutOfMemoryError)
        dump_heap(self, message);
    if (vm_flags.CrashOnOutOfMemoryError)
        vm_fatal("OutOfMemory encountered: %s", message);
    if (vm_flags.ExitOnOutOfMemoryError) {
        printf("Terminating due to java.lang.OutOfMemoryError: %s\n", message);
        fflush(stdout);
        service_stop();
        _exit(EXIT_OUT_OF_MEMORY);
    }
}
