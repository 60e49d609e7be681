/* What a method's first translation learns as it runs, for later translations to use. Threads update the
 * counts without locks, so they are estimates. */
#pragma once

#include "vm/translate/entry.h"
#include "vm/translate/flow.h"

enum dispatch { DISPATCH_DIRECT, DISPATCH_VIRTUAL, DISPATCH_INTERFACE };

enum { PROFILED_RECEIVERS = 2, TARGETS_VARY = UINT8_MAX };

struct call_site {
    struct method *target; /* NULL until linked; its release publishes the other fields */
    union {
        ref_t *appendix;              /* when `has_appendix` */
        struct class *required_class; /* else an interface that the receiver must implement, or NULL */
    };
    uint32_t receivers[PROFILED_RECEIVERS]; /* class indexes; one may have been unloaded or reused since */
    uint8_t receiver_counts[PROFILED_RECEIVERS + 1]; /* the last is for all others */
    uint8_t dispatch : 2;
    bool has_appendix : 1, has_receiver : 1;
    uint8_t target_tag; /* stands for the one method that receivers selected, or is TARGETS_VARY */
    bool is_plain;      /* linked, and no call needs a check, an appendix or a class initialized */
    uint16_t bci;
};

struct block_profile {
    uint32_t count;
    uint32_t entry; /* 1 more than the offset where a running frame can enter the newest translation; or 0 */
};

struct profile {
    struct block_profile *blocks;
    uint32_t call_count;
    bool is_final;            /* the next translation proved too large, so the newest stays */
    struct call_site calls[]; /* by rising bci */
};

struct profile *profile_create(struct method *method, const struct flow *flow);
struct call_site *profile_call_at(struct profile *profile, unsigned bci);

/* How an instance call of `method` finds what to run. */
enum dispatch dispatch_for(const struct method *method);

/* The method in the class's vtable or interface cache. NULL when the cache lacks it. */
static inline struct method *dispatch_find(const struct class *class, const struct method *method,
                                           enum dispatch dispatch)
{
    return dispatch == DISPATCH_VIRTUAL ? class->vtable[method->vtable_index] : itable_find(class, method);
}

/* Whether the site's calls can do without the checks that only the slow path makes. */
static inline bool call_site_is_settled(const struct call_site *site)
{
    if (method_is_static(site->target) && !class_is_initialized(site->target->holder))
        return false;
    return site->has_appendix || !site->required_class || site->dispatch == DISPATCH_INTERFACE;
}
