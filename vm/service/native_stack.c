#include "vm/service/native_stack.h"

#include "agent/base/alloc.h"

#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <execinfo.h>
#include <inttypes.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

enum { MAX_FRAMES = 100, STACK_SIZE = 4 * MIB };

/* Linking libdw would slow every start of the VM, for the sake of a report that is hardly ever written. */
#define DW(function) ((typeof(function) *)dlsym(library, #function))

static Dwfl *open_symbols(void *library)
{
    static Dwfl_Callbacks callbacks;
    callbacks = (Dwfl_Callbacks){ .find_elf = DW(dwfl_linux_proc_find_elf),
                                  .find_debuginfo = DW(dwfl_build_id_find_debuginfo) };
    Dwfl *symbols = DW(dwfl_begin)(&callbacks);
    if (!symbols || DW(dwfl_linux_proc_report)(symbols, getpid()) != 0 ||
        DW(dwfl_report_end)(symbols, NULL, NULL) != 0)
        return NULL;
    return symbols;
}

static void write_symbol(FILE *out, void *library, Dwfl *symbols, uintptr_t pc)
{
    Dwfl_Module *module = DW(dwfl_addrmodule)(symbols, pc);
    const char *name = module ? DW(dwfl_module_addrname)(module, pc) : NULL;
    if (name)
        fprintf(out, "  %s", name);
    Dwfl_Line *record = module ? DW(dwfl_module_getsrc)(module, pc) : NULL;
    int line;
    const char *file = record ? DW(dwfl_lineinfo)(record, NULL, &line, NULL, NULL, NULL) : NULL;
    if (file)
        fprintf(out, " (%s:%d)", basename(file), line);
}

static struct {
    FILE *out;
    void *frames[MAX_FRAMES];
    int first, count;
} trace;

static void write_trace(void)
{
    /* Otherwise libdw would ask a server for missing symbols. */
    unsetenv("DEBUGINFOD_URLS");
    void *library = dlopen("libdw.so.1", RTLD_NOW);
    Dwfl *symbols = library ? open_symbols(library) : NULL;
    for (int i = trace.first; i < trace.count; i++) {
        char *pc = trace.frames[i];
        Dl_info place;
        if (dladdr(pc, &place))
            fprintf(trace.out, "C  [%s+%#tx]", basename(place.dli_fname), pc - (char *)place.dli_fbase);
        else
            fprintf(trace.out, "C  0x%016" PRIxPTR, (uintptr_t)pc);
        /* A return address may already belong to the next line. */
        if (symbols)
            write_symbol(trace.out, library, symbols, (uintptr_t)pc - (i > trace.first));
        fputc('\n', trace.out);
        fflush(trace.out);
    }
}

void native_stack_write(FILE *out, uintptr_t pc)
{
    trace.out = out;
    trace.count = backtrace(trace.frames, MAX_FRAMES);
    for (int i = trace.count - 1; i >= 0; i--)
        if ((uintptr_t)trace.frames[i] == pc)
            trace.first = i;

    /* libdw needs more stack than a thread that crashed may have left. */
    static ucontext_t caller, roomy;
    getcontext(&roomy);
    roomy.uc_link = &caller;
    roomy.uc_stack = (stack_t){ .ss_sp = must_alloc(STACK_SIZE, 1), .ss_size = STACK_SIZE };
    makecontext(&roomy, write_trace, 0);
    swapcontext(&caller, &roomy);
}
