#include "vm/boot/class_library.h"

#include "vm/interp/interp.h"
#include "vm/jdk/jdk.h"
#include "vm/loader/loader.h"
#include "vm/runtime/call.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/known.h"
#include "vm/runtime/threads.h"

static bool initialize_all(struct thread *self, const enum known_class *ids, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!known_class(self, ids[i]))
            return false;
    return true;
}

#define INITIALIZE(...)                                             \
    initialize_all(self, (const enum known_class[]){ __VA_ARGS__ }, \
                   COUNT_OF(((const enum known_class[]){ __VA_ARGS__ })))

/* The class's initializer sets these to zero, so they are stored after it. */
static bool describe_machine(struct thread *self)
{
    struct class *class = known_class(self, KNOWN_unsafe_constants);
    if (!class)
        return false;
    JDK_GET(class_mirror(class), int32_t, unsafe_constants_address_size) = sizeof(void *);
    JDK_GET(class_mirror(class), int32_t, unsafe_constants_page_size) = OS_PAGE_SIZE;
    JDK_GET(class_mirror(class), bool, unsafe_constants_unaligned_access) = true;
    return true;
}

static bool run_phase(struct thread *self, enum known_method phase)
{
    /* Only the second takes arguments and gives a status: it is to print a failure on stdout, with no trace.
     */
    int32_t status = call_known(self, phase, CALL_ARGS({ .value.i = false }, { .value.i = false })).i;
    return !exception_pending(self) && status == 0;
}

bool class_library_start(struct thread *self)
{
    if (!loader_bootstrap(self) || !class_array_of(self, JDK_CLASS_OF(object)))
        return false;
    interp_note_array_classes();
    /* Initializing Finalizer starts the reference handler and the finalizer thread. */
    return INITIALIZE(KNOWN_string, KNOWN_system, KNOWN_class) && threads_init_main(self) &&
           describe_machine(self) && exceptions_init(self) &&
           INITIALIZE(KNOWN_module, KNOWN_reflect_method, KNOWN_finalizer) &&
           run_phase(self, KNOWN_system_init_phase1) &&
           INITIALIZE(KNOWN_null_pointer_exception, KNOWN_class_cast_exception, KNOWN_array_store_exception,
                      KNOWN_arithmetic_exception, KNOWN_illegal_monitor_state_exception) &&
           signals_start(self) && run_phase(self, KNOWN_system_init_phase2) &&
           run_phase(self, KNOWN_system_init_phase3);
}
