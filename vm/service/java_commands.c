#include "vm/service/java_commands.h"

#include "agent/base/alloc.h"
#include "agent/report/text.h"
#include "vm/runtime/call.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/threads.h"

/* Fails by leaving an exception pending. */
typedef void java_work(struct thread *self, FILE *out);

static bool take_exception(struct thread *self, struct error *err)
{
    struct object *thrown = exception_take(self);
    if (!thrown)
        return true;
    AUTO_FREE char *class = class_java_name(object_class(thrown));
    AUTO_FREE char *message = string_to_utf8(JDK_REF(thrown, throwable_message));
    return error_set(err, "%s%s%s", class, message ? ": " : "", message ?: "");
}

static bool work_in_scope(struct thread *self, java_work *work, FILE *out, struct error *err)
{
    HANDLE_SCOPE(self);
    if (self->object || thread_create_object(self, "Attach Listener", NULL_HANDLE))
        work(self, out);
    return take_exception(self, err);
}

static bool run_in_java(const struct command_call *call, java_work *work, struct error *err)
{
    struct thread *self = call->self ?: thread_attach(true);
    if (!self)
        return error_set(err, "there is no memory for another Java thread");
    bool done = work_in_scope(self, work, call->out, err);
    if (!call->self)
        thread_detach(self);
    return done;
}

static void write_bytes_from(struct thread *self, enum known_method method, FILE *out)
{
    const struct object *bytes = ref_decode(call_known(self, method, NULL).ref);
    if (!exception_pending(self) && bytes)
        fwrite(ELEMENTS(bytes, char), 1, bytes->length, out);
}

static void write_system_properties(struct thread *self, FILE *out)
{
    write_bytes_from(self, KNOWN_vm_support_properties, out);
}

bool command_system_properties(const struct command_call *call, struct error *err)
{
    return run_in_java(call, write_system_properties, err);
}

static void write_agent_properties(struct thread *self, FILE *out)
{
    write_bytes_from(self, KNOWN_vm_support_agent_properties, out);
}

bool command_agent_properties(const struct command_call *call, struct error *err)
{
    return run_in_java(call, write_agent_properties, err);
}

static void run_finalization(struct thread *self, UNUSED FILE *out)
{
    call_known(self, KNOWN_system_run_finalization, NULL);
}

bool command_run_finalization(const struct command_call *call, struct error *err)
{
    return run_in_java(call, run_finalization, err);
}

static void write_finalizer_info(struct thread *self, FILE *out)
{
    const struct object *entries = ref_decode(call_known(self, KNOWN_finalizer_histogram_get, NULL).ref);
    if (exception_pending(self))
        return;
    fputs(entries->length ? "Unreachable instances waiting for finalization\n#instances  class name\n"
                            "-----------------------\n"
                          : "No instances waiting for finalization found\n",
          out);
    for (int32_t i = 0; i < entries->length; i++) {
        const struct object *entry = array_load_ref(entries, i);
        AUTO_FREE char *name = string_to_utf8(JDK_REF(entry, finalizer_entry_class_name));
        fprintf(out, "%10d  ", JDK_GET(entry, int32_t, finalizer_entry_count));
        text_write(out, name);
        fputc('\n', out);
    }
}

bool command_finalizer_info(const struct command_call *call, struct error *err)
{
    return run_in_java(call, write_finalizer_info, err);
}

static void start_local_agent(struct thread *self, UNUSED FILE *out)
{
    struct handle module = handle_new(self, string_of(self, "jdk.management.agent"));
    if (!exception_pending(self))
        call_known(self, KNOWN_modules_load_module, CALL_ARGS({ module }));
    if (!exception_pending(self))
        call_known(self, KNOWN_management_agent_start_local, NULL);
}

bool command_start_local_agent(const struct command_call *call, struct error *err)
{
    return run_in_java(call, start_local_agent, err);
}
