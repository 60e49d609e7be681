#include "vm/service/native_stack.h"

#include "agent/base/macros.h"

#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <execinfo.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_FRAMES = 100 };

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

void native_stack_write(FILE *out, uintptr_t pc)
{
    void *frames[MAX_FRAMES];
    int count = backtrace(frames, MAX_FRAMES), first = 0;
    while (first < count && (uintptr_t)frames[first] != pc)
        first++;
    first = first < count ? first : 0;

    /* Otherwise libdw would ask a server for missing symbols. */
    unsetenv("DEBUGINFOD_URLS");
    void *library = dlopen("libdw.so.1", RTLD_NOW);
    Dwfl *symbols = library ? open_symbols(library) : NULL;
    for (int i = first; i < count; i++) {
        Dl_info place;
        if (dladdr(frames[i], &place))
            fprintf(out, "C  [%s+%#tx]", basename(place.dli_fname),
                    (char *)frames[i] - (char *)place.dli_fbase);
        else
            fprintf(out, "C  0x%016" PRIxPTR, (uintptr_t)frames[i]);
        /* A return address may already belong to the next line. */
        if (symbols)
            write_symbol(out, library, symbols, (uintptr_t)frames[i] - (i > first));
        fputc('\n', out);
        fflush(out);
    }
}
