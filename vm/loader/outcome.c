#include "vm/loader/outcome.h"

#include "vm/gc/barrier.h"
#include "vm/loader/loader.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/strings.h"

/* The throwable itself is not kept, since its backtrace would keep other loaders alive. */
struct saved_throwable {
    struct class *class;
    const char *message;
};

struct saved_error {
    struct saved_throwable error, cause;
};

static struct saved_throwable save_throwable(struct loader *loader, const struct object *throwable)
{
    AUTO_FREE char *message = string_to_utf8(JDK_REF(throwable, throwable_message));
    loader_keep_alive(loader, object_class(throwable));
    return (struct saved_throwable){ object_class(throwable),
                                     message ? loader_strdup(loader, message) : NULL };
}

static void *save_error(struct loader *loader, const struct object *error)
{
    struct saved_error *saved = loader_alloc(loader, sizeof *saved);
    saved->error = save_throwable(loader, error);
    const struct object *cause = JDK_REF(error, throwable_cause);
    if (cause && cause != error)
        saved->cause = save_throwable(loader, cause);
    return (char *)saved + 1;
}

/* Null when something else was thrown in the attempt, which then stays pending. */
static struct handle revive(struct thread *self, const struct saved_throwable *saved)
{
    throw_class(self, saved->class, saved->message);
    return handle_new(self, object_class(ref_decode(self->exception)) == saved->class ? exception_take(self)
                                                                                      : NULL);
}

void *outcome_repeat(struct thread *self, void *const *cell)
{
    void *outcome = LOAD_ACQUIRE(*cell);
    if (!outcome_is_error(outcome))
        return outcome;
    HANDLE_SCOPE(self);
    const struct saved_error *saved = (void *)((char *)outcome - 1);
    struct handle cause = saved->cause.class ? revive(self, &saved->cause) : NULL_HANDLE;
    exception_take(self);
    struct handle error = revive(self, &saved->error);
    if (handle_get(error) && handle_get(cause))
        JDK_SET_REF(handle_get(error), throwable_cause, handle_get(cause));
    if (handle_get(error))
        throw_object(self, handle_get(error));
    return NULL;
}

void *outcome_settle(struct thread *self, struct loader *loader, void **cell, void *result)
{
    if (!result && !exception_is(self, KNOWN_linkage_error))
        return NULL;
    void *earlier = NULL;
    if (ATOMIC_CAS(*cell, &earlier, result ? result : save_error(loader, ref_decode(self->exception))))
        return result;
    exception_take(self);
    return outcome_repeat(self, cell);
}
