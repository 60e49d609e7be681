/* Linking calls, and selecting what they run. Each returns NULL with an exception pending. */
#pragma once

#include "vm/translate/entry.h"
#include "vm/translate/profile.h"

/* Links the site of the call that is running, and returns its target. */
struct method *call_site_link(struct thread *self, struct call_site *site);

/* What an instance call runs on a receiver of this class. */
struct method *select_method(struct thread *self, struct class *receiver, struct method *method,
                             enum dispatch dispatch);
/* The same, with the site's checks, and noted in its profile. */
struct method *call_site_select(struct thread *self, struct call_site *site, struct class *receiver);

static inline void call_site_count(struct call_site *site, unsigned rank)
{
    if (UNLIKELY(++site->receiver_counts[rank] == UINT8_MAX))
        for (unsigned i = 0; i <= PROFILED_RECEIVERS; i++)
            site->receiver_counts[i] = (site->receiver_counts[i] + 1) / 2;
}

/* The quick way for a receiver of the first class that the site saw. Otherwise NULL, with no exception. */
static inline struct method *call_site_repeat(struct call_site *site, const struct object *receiver)
{
    if (receiver->class_index != site->receivers[0])
        return NULL;
    call_site_count(site, 0);
    return dispatch_find(object_class(receiver), site->target, site->dispatch);
}
