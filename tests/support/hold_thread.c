/* Keeps one thread stopped until this program is killed, which makes a JVM hang in a chosen place.
 * Usage: hold_thread TID */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc != 2)
        errx(2, "usage: hold_thread TID");
    pid_t tid = (pid_t)strtol(argv[1], NULL, 10);
    if (ptrace(PTRACE_SEIZE, tid, NULL, NULL) != 0 || ptrace(PTRACE_INTERRUPT, tid, NULL, NULL) != 0 ||
        waitpid(tid, NULL, __WALL) != tid)
        err(1, "cannot stop thread %d", tid);
    puts("ready");
    fflush(stdout);
    return pause();
}
