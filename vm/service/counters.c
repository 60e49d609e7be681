#include "vm/service/counters.h"

#include "agent/base/file.h"
#include "vm/platform/flags.h"
#include "vm/platform/mutex.h"
#include "vm/platform/os.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>

static struct mutex lock;
struct perfdata_header *counters_header;
static char folder_path[PATH_MAX], file_path[PATH_MAX + 16]; /* both empty when there is no file */

/* /tmp is open to all, so the folder may have been planted by another user. */
static int open_own_folder(const char *path)
{
    mkdir(path, 0755);
    AUTO_CLOSE int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (folder < 0 || fstat(folder, &status) != 0 || status.st_uid != geteuid() ||
        (status.st_mode & (S_IWGRP | S_IWOTH)))
        return -1;
    return file_take(&folder);
}

/* As in HotSpot, the file is locked while its JVM lives, since one in another pid namespace may share /tmp
 * and have the same pid. The mapping keeps the lock once the descriptor is closed. */
static void *map_file(int folder, const char *name)
{
    AUTO_CLOSE int fd = openat(folder, name, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    struct stat status;
    if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) != 0 || fstat(fd, &status) != 0 || status.st_nlink != 1)
        return NULL;
    /* Without its blocks, a store to the file on a full disk would raise SIGBUS. */
    void *memory = ftruncate(fd, 0) == 0 && posix_fallocate(fd, 0, COUNTERS_SIZE) == 0
                       ? mmap(NULL, COUNTERS_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                       : MAP_FAILED;
    if (memory == MAP_FAILED) {
        unlinkat(folder, name, 0);
        return NULL;
    }
    madvise(memory, COUNTERS_SIZE, MADV_DONTFORK);
    return memory;
}

static void *map_shared(void)
{
    struct passwd entry, *user;
    char strings[4096], name[16];
    getpwuid_r(geteuid(), &entry, strings, sizeof strings, &user);
    if (!user)
        return NULL;
    AUTO_FREE char *path = must_format("/tmp/hsperfdata_%s", user->pw_name);
    AUTO_CLOSE int folder = open_own_folder(path);
    snprintf(name, sizeof name, "%d", getpid());
    void *memory = folder < 0 ? NULL : map_file(folder, name);
    if (memory) {
        snprintf(folder_path, sizeof folder_path, "%s", path);
        snprintf(file_path, sizeof file_path, "%s/%s", path, name);
    }
    return memory;
}

void counters_init(void)
{
    if (vm_flags.UsePerfData && !vm_flags.PerfDisableSharedMem)
        counters_header = map_shared();
    if (!counters_header)
        counters_header = must_alloc(COUNTERS_SIZE, 1);
    *counters_header = (struct perfdata_header){ .byte_order = PERFDATA_LITTLE_ENDIAN,
                                                 .major = PERFDATA_MAJOR,
                                                 .used = sizeof *counters_header,
                                                 .first_entry = sizeof *counters_header };
    memcpy(counters_header->magic, PERFDATA_MAGIC, sizeof counters_header->magic);
}

static struct perfdata_entry *entry_at(int32_t offset)
{
    return (struct perfdata_entry *)((char *)counters_header + offset);
}

static bool is_taken(const char *name)
{
    for (int32_t at = counters_header->first_entry; at < counters_header->used; at += entry_at(at)->length)
        if (strcmp((const char *)(entry_at(at) + 1), name) == 0)
            return true;
    return false;
}

void *counters_add(const char *name, enum perfdata_units units, enum perfdata_variability variability,
                   size_t vector_length)
{
    MUTEX_SCOPE(&lock);
    if (is_taken(name))
        return NULL;
    size_t data_offset = align_up(sizeof(struct perfdata_entry) + strlen(name) + 1, sizeof(int64_t));
    size_t data_size = align_up(MAX(vector_length, 1), sizeof(int64_t));
    size_t length = data_offset + data_size;
    if (length > (size_t)(COUNTERS_SIZE - counters_header->used)) {
        counters_header->overflow += length;
        return must_alloc(data_size, 1);
    }
    struct perfdata_entry *entry = entry_at(counters_header->used);
    bool supported = strncmp(name, "java.", strlen("java.")) == 0;
    *entry = (struct perfdata_entry){ .length = length,
                                      .name_offset = sizeof *entry,
                                      .vector_length = vector_length,
                                      .type = vector_length ? PERFDATA_BYTES : PERFDATA_LONG,
                                      .flags = supported ? PERFDATA_SUPPORTED : 0,
                                      .units = units,
                                      .variability = variability,
                                      .data_offset = data_offset };
    stpcpy((char *)(entry + 1), name);
    /* The releases pair with a tool's reading of the header before the entries. */
    STORE_RELEASE(counters_header->used, counters_header->used + length);
    STORE_RELEASE(counters_header->entry_count, counters_header->entry_count + 1);
    STORE_RELEASE(counters_header->modified_ticks, os_uptime_nanos());
    return (char *)entry + data_offset;
}

void *counters_memory(size_t *size)
{
    *size = COUNTERS_SIZE;
    return counters_header;
}

void counters_mark_accessible(void)
{
    STORE_RELEASE(counters_header->accessible, 1);
}

void counters_remove_file(void)
{
    if (__atomic_exchange_n(&folder_path[0], '\0', __ATOMIC_RELAXED))
        unlink(file_path);
}

static void remove_if_stale(int folder, const char *name)
{
    AUTO_FREE char *process = must_format("/proc/%s", name);
    if (name[strspn(name, "0123456789")] != '\0' || access(process, F_OK) == 0)
        return;
    AUTO_CLOSE int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0)
        unlinkat(folder, name, 0);
}

void counters_remove_stale_files(void)
{
    DIR *folder = opendir(folder_path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        remove_if_stale(dirfd(folder), entry->d_name);
    closedir(folder);
}
