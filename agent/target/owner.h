/* Acting as a process's owner. JDK 8, and any JVM in a user namespace, take no orders from root. */
#pragma once

#include "agent/target/procfs.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

struct credentials {
    uid_t uid;
    gid_t gid;
};

/* Unlike glibc's wrappers, the system calls change only the calling thread. If they fail, the kernel and the
 * JVM judge the caller as it is. */
static inline struct credentials owner_become(const struct process *process)
{
    struct credentials own = { geteuid(), getegid() };
    syscall(SYS_setresgid, -1, process->gid, -1);
    syscall(SYS_setresuid, -1, process->uid, -1);
    return own;
}

static inline void owner_leave(const struct credentials *own)
{
    int saved = errno;
    syscall(SYS_setresuid, -1, own->uid, -1);
    syscall(SYS_setresgid, -1, own->gid, -1);
    errno = saved;
}

/* Takes the process's effective user and group until the scope ends. */
#define AS_OWNER(process) CLEANUP(owner_leave) UNUSED struct credentials own = owner_become(process)
