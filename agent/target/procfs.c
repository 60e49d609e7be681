#include "agent/target/procfs.h"

#include "agent/base/clock.h"
#include "agent/base/file.h"
#include "agent/target/owner.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/syscall.h>

/* Field numbers of /proc/PID/stat, as proc(5) counts them. */
enum { STAT_STATE = 3, STAT_USER_TIME = 14, STAT_SYSTEM_TIME = 15, STAT_START_TIME = 22 };

static bool fail_gone(struct error *err, pid_t pid)
{
    error_set(err, "process %d has exited", pid);
    err->code = ESRCH;
    return false;
}

/* Describes errno after a failure to open or read /proc/PID/name. */
static bool fail_access(const struct process *process, const char *name, struct error *err)
{
    int code = errno;
    if (code == ESRCH || (code == ENOENT && faccessat(process->dir, "stat", F_OK, 0) != 0))
        return fail_gone(err, process->pid);
    errno = code;
    if (code != EACCES && code != EPERM)
        return error_from_errno(err, "cannot read /proc/%d/%s", process->pid, name);
    if (geteuid() == 0 || geteuid() == process->uid)
        error_set(err,
                  "cannot read process %d: permission denied; run as its user and group (%u:%u), or as root "
                  "with CAP_SYS_PTRACE",
                  process->pid, process->uid, process->gid);
    else
        error_set(err, "cannot read process %d: it belongs to user %u; run as that user or as root",
                  process->pid, process->uid);
    err->code = EACCES;
    return false;
}

int process_open_entry(const struct process *process, const char *name, int flags, struct error *err)
{
    int fd = openat(process->dir, name, flags | O_CLOEXEC);
    if (fd < 0 && errno == EACCES && geteuid() == 0) {
        /* Root in a container usually lacks CAP_SYS_PTRACE, but may act as the owner. These calls affect one
         * thread, and leave errno alone. */
        setfsgid(process->gid);
        setfsuid(process->uid);
        fd = openat(process->dir, name, flags | O_CLOEXEC);
        setfsuid(geteuid());
        setfsgid(getegid());
    }
    if (fd < 0)
        fail_access(process, name, err);
    return fd;
}

char *process_read(const struct process *process, const char *name, size_t *length, struct error *err)
{
    AUTO_CLOSE int fd = process_open_entry(process, name, O_RDONLY, err);
    char *text = fd < 0 ? NULL : file_read_all(fd, GIB, length);
    if (fd >= 0 && !text)
        fail_access(process, name, err);
    return text;
}

/* The value of a "Key:" line of a status file, or "". The kernel escapes newlines in the name before it. */
static const char *status_value(const char *status, const char *key)
{
    char label[32];
    int length = snprintf(label, sizeof label, "\n%s:\t", key);
    const char *line = strstr(status, label);
    return line ? line + length : "";
}

/* Number `index` of such a line, or its last number if it has fewer, or -1 if it has none. */
static int64_t status_number(const char *status, const char *key, unsigned index)
{
    int64_t number = -1;
    const char *at = status_value(status, key);
    for (char *end; *at && *at != '\n'; at = end) {
        int64_t next = strtoll(at, &end, 10);
        if (end == at)
            break;
        number = next;
        if (index-- == 0)
            break;
    }
    return number;
}

static bool read_status(struct process *process, struct error *err)
{
    AUTO_FREE char *status = process_read(process, "status", NULL, err);
    if (!status)
        return false;
    process->pid = (pid_t)status_number(status, "Tgid", 0);
    process->ns_pid = (pid_t)status_number(status, "NStgid", UINT_MAX);
    const char *ids = status_value(status, "NStgid");
    process->nested = ids[strcspn(ids, "\t\n")] == '\t';
    process->uid = (uid_t)status_number(status, "Uid", 1);
    process->gid = (gid_t)status_number(status, "Gid", 1);
    process->state = *status_value(status, "State");
    process->tracer = (pid_t)status_number(status, "TracerPid", 0);
    process->thread_count = (unsigned)status_number(status, "Threads", 0);
    process->caught_signals = strtoull(status_value(status, "SigCgt"), NULL, 16);
    int64_t resident = status_number(status, "VmRSS", 0);
    process->resident_bytes = resident < 0 ? -1 : resident * (int64_t)KIB;
    return true;
}

struct group_list process_groups(const struct process *process)
{
    struct error ignored;
    struct group_list groups = { 0 };
    AUTO_FREE char *status = process_read(process, "status", NULL, &ignored);
    for (char *at = (char *)status_value(status ?: "", "Groups"); isdigit((unsigned char)*at);
         at += strspn(at, " "))
        VECTOR_PUSH(&groups, (gid_t)strtoul(at, &at, 10));
    return groups;
}

static bool is_alive(const struct process *process)
{
    return process->state != 'Z' && process->state != 'X';
}

bool process_refresh(struct process *process, struct error *err)
{
    return read_status(process, err) && (is_alive(process) || fail_gone(err, process->pid));
}

static bool open_folder(struct process *process, pid_t id, struct error *err)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d", id);
    process_close(process);
    *process = (struct process){ .pid = id, .dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) };
    if (process->dir >= 0)
        return read_status(process, err);
    if (errno != ENOENT)
        return error_from_errno(err, "cannot open %s", path);
    error_set(err, "there is no process or thread %d", id);
    err->code = ESRCH;
    return false;
}

/* A program may end its first thread alone. /proc/PID then shows no memory and no root, but the folder of any
 * other thread does. */
static bool open_living_thread(struct process *process, struct error *err)
{
    pid_t pid = process->pid;
    AUTO_FREE struct task_list tasks = { 0 };
    if (process->state == 'Z' && process_tasks(process, 0, &tasks, err) && tasks.count > 1 &&
        !open_folder(process, tasks.items[1].tid, err))
        return fail_gone(err, pid);
    return (process->pid == pid && is_alive(process)) || fail_gone(err, pid);
}

bool process_open(struct process *process, pid_t id, struct error *err)
{
    process->dir = -1;
    if (open_folder(process, id, err) && (process->pid == id || open_folder(process, process->pid, err)) &&
        open_living_thread(process, err))
        return true;
    process_close(process);
    return false;
}

void process_close(struct process *process)
{
    file_close_indirect(&process->dir);
    process->dir = -1;
}

/* The name, field 2, may hold spaces and brackets, so fields are counted from the last bracket. */
static const char *stat_field(const char *stat, int number)
{
    const char *at = strrchr(stat, ')');
    for (int i = 2; at && i < number; i++)
        at = strchr(at + 1, ' ');
    return at ? at + 1 : "";
}

static int64_t stat_nanoseconds(const char *stat, int number)
{
    return strtoll(stat_field(stat, number), NULL, 10) * (NS_PER_SECOND / sysconf(_SC_CLK_TCK));
}

bool process_times(const struct process *process, struct process_times *times, struct error *err)
{
    AUTO_FREE char *stat = process_read(process, "stat", NULL, err);
    if (!stat)
        return false;
    times->cpu_ns = stat_nanoseconds(stat, STAT_USER_TIME) + stat_nanoseconds(stat, STAT_SYSTEM_TIME);
    times->age_ns = clock_read(CLOCK_BOOTTIME) - stat_nanoseconds(stat, STAT_START_TIME);
    return true;
}

/* Each kept file also holds a page of the kernel's memory. */
static bool is_plentiful(int fd)
{
    enum { SPARE = 256, MOST = 16384 };
    return fd > 0 && fd < MIN(getdtablesize() - SPARE, MOST);
}

/* One read is enough for the small files of a thread, and it matters with thousands of threads. `kept` may be
 * NULL. */
static bool read_task_file(const struct process *process, pid_t tid, const char *name, int *kept, char *text,
                           size_t size)
{
    AUTO_CLOSE int opened = -1;
    int fd = kept ? *kept : 0;
    if (!fd) {
        char path[48];
        snprintf(path, sizeof path, "task/%d/%s", tid, name);
        fd = opened = openat(process->dir, path, O_RDONLY | O_CLOEXEC);
        if (kept && is_plentiful(fd))
            *kept = file_take(&opened);
    }
    ssize_t length = fd < 0 ? -1 : pread(fd, text, size - 1, 0);
    text[MAX(length, 0)] = '\0';
    return length > 0;
}

static void parse_task_name(const char *stat, struct task *task)
{
    const char *open = strchr(stat, '('), *close = strrchr(stat, ')');
    int length = open && close > open ? (int)(close - open - 1) : 0;
    snprintf(task->name, sizeof task->name, "%.*s", length, length ? open + 1 : "");
    task->state = *stat_field(stat, STAT_STATE);
    task->user_ns = stat_nanoseconds(stat, STAT_USER_TIME);
    task->system_ns = stat_nanoseconds(stat, STAT_SYSTEM_TIME);
}

void task_files_close(struct task_files *files)
{
    if (files->stat)
        close(files->stat);
    if (files->schedstat)
        close(files->schedstat);
    *files = (struct task_files){ 0 };
}

bool process_task(const struct process *process, unsigned parts, struct task *task)
{
    return process_task_again(process, parts, task, NULL);
}

bool process_task_again(const struct process *process, unsigned parts, struct task *task,
                        struct task_files *files)
{
    char text[16 * KIB];
    if (parts & TASK_NAME) {
        if (!read_task_file(process, task->tid, "stat", files ? &files->stat : NULL, text, sizeof text))
            return false;
        parse_task_name(text, task);
    }
    if (parts & TASK_CPU) {
        /* Exact to the nanosecond, whereas stat counts in hundredths of a second. */
        if (!read_task_file(process, task->tid, "schedstat", files ? &files->schedstat : NULL, text,
                            sizeof text))
            return false;
        task->cpu_ns = strtoll(text, NULL, 10);
        task->switches = strtoll(strrchr(text, ' ') ?: "", NULL, 10);
    }
    if ((parts & TASK_NS_TID) && !process->nested) {
        task->ns_tid = task->tid;
    } else if (parts & TASK_NS_TID) {
        if (!read_task_file(process, task->tid, "status", NULL, text, sizeof text))
            return false;
        task->ns_tid = (pid_t)status_number(text, "NSpid", UINT_MAX);
    }
    return true;
}

bool process_tasks(const struct process *process, unsigned parts, struct task_list *tasks, struct error *err)
{
    tasks->count = 0;
    AUTO_CLOSE int fd = openat(process->dir, "task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *dir = fd < 0 ? NULL : fdopendir(fd);
    if (!dir)
        return fail_access(process, "task", err);
    file_take(&fd);
    for (struct dirent *entry; (entry = readdir(dir));) {
        struct task task = { .tid = (pid_t)strtol(entry->d_name, NULL, 10) };
        if (task.tid > 0 && process_task(process, parts, &task))
            VECTOR_PUSH(tasks, task);
    }
    closedir(dir);
    return tasks->count > 0 || fail_gone(err, process->pid);
}

/* A line reads "start-end rwxp offset major:minor inode   path". */
static bool parse_mapping(char *line, struct mapping *mapping)
{
    static const char deleted[] = " (deleted)";
    char *at;
    mapping->start = strtoull(line, &at, 16);
    if (*at != '-')
        return false;
    mapping->end = strtoull(at + 1, &at, 16);
    if (strnlen(at, 6) < 6)
        return false;
    mapping->readable = at[1] == 'r';
    mapping->writable = at[2] == 'w';
    mapping->executable = at[3] == 'x';
    mapping->shared = at[4] == 's';
    mapping->file_offset = strtoull(at + 6, &at, 16);
    at += strspn(at, " ");
    mapping->inode = strtoull(strchrnul(at, ' '), &at, 10);
    at += strspn(at, " ");
    size_t length = strlen(at);
    mapping->deleted = length > strlen(deleted) && strcmp(at + length - strlen(deleted), deleted) == 0;
    if (mapping->deleted)
        at[length - strlen(deleted)] = '\0';
    mapping->path = at;
    return true;
}

bool process_mappings(const struct process *process, struct mapping_list *mappings, struct error *err)
{
    char *rest = mappings->text = process_read(process, "maps", NULL, err);
    for (char *line; (line = strsep(&rest, "\n"));) {
        struct mapping mapping;
        if (parse_mapping(line, &mapping))
            VECTOR_PUSH(mappings, mapping);
    }
    return mappings->text;
}

void mapping_list_deinit(struct mapping_list *mappings)
{
    VECTOR_DEINIT(mappings);
    free(mappings->text);
    mappings->text = NULL;
}

const struct mapping *mapping_list_find(const struct mapping_list *mappings, const char *base_name)
{
    VECTOR_FOREACH (mapping, mappings)
        if (mapping->inode && strcmp(basename(mapping->path), base_name) == 0)
            return mapping;
    return NULL;
}

int process_open_path(const struct process *process, const char *path, int flags, struct error *err)
{
    bool absolute = path[0] == '/';
    AUTO_CLOSE int base = process_open_entry(process, absolute ? "root" : "cwd", O_PATH | O_DIRECTORY, err);
    if (base < 0)
        return -1;
    struct open_how how = { .flags = flags | O_CLOEXEC | (flags & O_PATH ? 0 : O_NONBLOCK | O_NOCTTY),
                            .resolve =
                                (absolute ? RESOLVE_IN_ROOT : RESOLVE_BENEATH) | RESOLVE_NO_MAGICLINKS };
    AS_OWNER(process);
    int fd = (int)syscall(SYS_openat2, base, path, &how, sizeof how);
    if (fd < 0 && errno == ENOSYS)
        error_set(err, "cannot open the files of process %d safely: that needs openat2, from Linux 5.6",
                  process->pid);
    else if (fd < 0)
        error_from_errno(err, "cannot open %s of process %d", path, process->pid);
    return fd;
}

int process_open_file(const struct process *process, const char *path, struct error *err)
{
    AUTO_CLOSE int found = process_open_path(process, path, O_PATH, err);
    if (found < 0)
        return -1;
    struct stat status;
    if (fstat(found, &status) != 0 || !S_ISREG(status.st_mode)) {
        error_set(err, "%s of process %d is not a regular file", path, process->pid);
        return -1;
    }
    AS_OWNER(process);
    int fd = open(file_descriptor_path(found).text, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        error_from_errno(err, "cannot read %s of process %d", path, process->pid);
    return fd;
}
