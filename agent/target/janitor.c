#include "agent/target/janitor.h"

#include "agent/base/file.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

static void close_all_but(int link, const int *keep)
{
    int highest = link;
    for (const int *kept = keep; *kept >= 0; kept++)
        highest = MAX(highest, *kept);
    closefrom(highest + 1);
    for (int fd = 0; fd < highest; fd++) {
        const int *kept = keep;
        while (*kept >= 0 && *kept != fd)
            kept++;
        if (*kept < 0 && fd != link)
            close(fd);
    }
}

bool janitor_start(struct janitor *janitor, void (*work)(void *context, int link), void *context,
                   const int *keep, struct error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return error_from_errno(err, "cannot make a socket");
    AUTO_CLOSE int ours = ends[0];
    AUTO_CLOSE int theirs = ends[1];
    pid_t pid = fork();
    if (pid < 0)
        return error_from_errno(err, "cannot fork");
    if (pid == 0) {
        setsid();
        prctl(PR_SET_NAME, "cjvm-janitor");
        close_all_but(theirs, keep);
        work(context, theirs);
        _exit(0);
    }
    *janitor = (struct janitor){ pid, file_take(&ours) };
    return true;
}

void janitor_dismiss(struct janitor *janitor, bool wait)
{
    close(janitor->link);
    TEMP_FAILURE_RETRY(waitpid(janitor->pid, NULL, wait ? 0 : WNOHANG));
}
