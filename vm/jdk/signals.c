/* jdk.internal.misc.Signal. A handler only counts its signal; the Signal Dispatcher passes it on to Java. */
#include "vm/jdk/jdk.h"
#include "vm/jni/entry.h"
#include "vm/platform/flags.h"
#include "vm/runtime/call.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/threads.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>

/* What the class library passes and expects, besides SIG_DFL, SIG_IGN and the address of a C function. */
#define JAVA_HANDLER ((sighandler_t)2)

static uint32_t pending[NSIG];
static sem_t arrivals; /* the sum of `pending` */

static void count_signal(int number)
{
    int saved = errno;
    ATOMIC_ADD(pending[number], 1);
    sem_post(&arrivals);
    errno = saved;
}

static int next_signal(struct thread *self)
{
    thread_leave_vm(self, THREAD_BLOCKED);
    while (sem_wait(&arrivals) != 0)
        continue;
    thread_enter_vm(self);
    int number = 1;
    while (LOAD_ACQUIRE(pending[number]) == 0)
        number++;
    ATOMIC_ADD(pending[number], -1);
    return number;
}

static void dispatch_signals(struct thread *self)
{
    for (;;) {
        int number = next_signal(self);
        call_known(self, KNOWN_signal_dispatch, CALL_ARGS({ .value.i = number }));
        struct object *thrown = exception_take(self);
        if (thrown) {
            fprintf(stderr, "cjvm: warning: signal %d could not be dispatched: ", number);
            exception_print(stderr, thrown);
        }
    }
}

/* Unlike SIG_IGN, a handler is not inherited by child processes. */
static void ignore_signal(UNUSED int number)
{
}

static sighandler_t install(int number, sighandler_t handler)
{
    struct sigaction old, action = { .sa_handler = handler, .sa_flags = SA_RESTART };
    sigfillset(&action.sa_mask);
    return sigaction(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

static sighandler_t current_handler(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 ? action.sa_handler : SIG_ERR;
}

static bool is_shutdown_signal(int number)
{
    return number == SIGHUP || number == SIGINT || number == SIGTERM;
}

/* initPhase1 registers handlers before the dispatcher starts. */
__attribute__((constructor)) static void prepare_arrivals(void)
{
    sem_init(&arrivals, 0, 0);
}

bool signals_start(struct thread *self)
{
    /* A write to a closed pipe, or past the file size limit, is then an IOException. */
    const int harmless[] = { SIGPIPE, SIGXFSZ };
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        if (current_handler(harmless[i]) == SIG_DFL)
            install(harmless[i], ignore_signal);
    return thread_start_service(self, "Signal Dispatcher", dispatch_signals);
}

JVM_FUNCTION(sighandler_t, JVM_RegisterSignal, jint number, sighandler_t handler)
{
    bool is_vms = number == SIGQUIT || number == SIGSEGV || number == SIGILL || number == SIGFPE;
    if (is_vms || (is_shutdown_signal(number) && vm_flags.ReduceSignalUsage))
        return SIG_ERR;
    /* A program started under nohup goes on ignoring them. */
    if (is_shutdown_signal(number) && current_handler(number) == SIG_IGN)
        return SIG_IGN;
    sighandler_t old = install(number, handler == JAVA_HANDLER ? count_signal : handler);
    if (old != SIG_ERR) {
        sigset_t set;
        sigemptyset(&set);
        sigaddset(&set, number);
        pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    }
    return old == count_signal ? JAVA_HANDLER : old;
}

JVM_FUNCTION(jboolean, JVM_RaiseSignal, jint number)
{
    bool has_no_handler = vm_flags.ReduceSignalUsage
                              ? is_shutdown_signal(number) || number == SIGQUIT
                              : is_shutdown_signal(number) && current_handler(number) == SIG_IGN;
    return !has_no_handler && raise(number) == 0;
}

/* The name has no SIG before it. */
JVM_FUNCTION(jint, JVM_FindSignal, const char *name)
{
    static const struct {
        const char *name;
        int number;
    } synonyms[] = { { "IO", SIGIO }, { "IOT", SIGIOT }, { "CLD", SIGCLD } };
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        if (strcmp(name, synonyms[i].name) == 0)
            return synonyms[i].number;
    for (int number = 1; number < NSIG; number++)
        if (sigabbrev_np(number) && strcmp(name, sigabbrev_np(number)) == 0)
            return number;
    return -1;
}
