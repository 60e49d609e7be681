#include "agent/target/discovery.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

/* A folder has a link for each subfolder and two of its own. This one stat passes over most processes. */
static bool has_several_threads(int proc, pid_t pid)
{
    char path[32];
    struct stat status;
    snprintf(path, sizeof path, "%d/task", pid);
    return fstatat(proc, path, &status, 0) == 0 && status.st_nlink > 3;
}

static const char *copy_counter(struct arena *arena, const struct jvm *jvm, const char *name)
{
    const char *text = perfdata_text(&jvm->counters, "%s", name);
    return text ? arena_strdup(arena, text) : NULL;
}

static bool describe_inaccessible(struct arena *arena, pid_t pid, struct found_jvm *found)
{
    struct error ignored;
    CLEANUP(process_close) struct process process;
    if (!process_open(&process, pid, &ignored) || !jvm_has_thread(&process, "VM Thread"))
        return false;
    *found = (struct found_jvm){ pid, process.ns_pid, process.uid, false, launch_read(&process, arena) };
    return true;
}

static bool describe(struct arena *arena, pid_t pid, struct found_jvm *found)
{
    struct error err;
    CLEANUP(jvm_close) struct jvm jvm;
    if (!jvm_open(&jvm, pid, 0, &err))
        return err.code == EACCES && describe_inaccessible(arena, pid, found);
    *found = (struct found_jvm){ .pid = pid,
                                 .ns_pid = jvm.process.ns_pid,
                                 .uid = jvm.process.uid,
                                 .accessible = true,
                                 .launch = jvm_launch(&jvm, arena),
                                 .vm_flags = copy_counter(arena, &jvm, "java.rt.vmFlags"),
                                 .vm_name = copy_counter(arena, &jvm, "java.property.java.vm.name"),
                                 .java_version = copy_counter(arena, &jvm, "java.property.java.version") };
    return true;
}

bool discover_jvms(struct arena *arena, struct found_jvms *found, struct error *err)
{
    DIR *proc = opendir("/proc");
    if (!proc)
        return error_from_errno(err, "cannot list /proc");
    SCOPED_VECTOR(struct found_jvm, jvms);
    for (struct dirent *entry; (entry = readdir(proc));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        struct found_jvm jvm;
        if (pid > 0 && has_several_threads(dirfd(proc), pid) && describe(arena, pid, &jvm))
            VECTOR_PUSH(&jvms, jvm);
    }
    closedir(proc);
    *found =
        (struct found_jvms){ arena_copy(arena, jvms.items, jvms.count * sizeof *jvms.items), jvms.count };
    return true;
}
