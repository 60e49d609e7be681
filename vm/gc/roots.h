/* References into the heap from outside it. Private to vm/gc. */
#pragma once

#include "vm/gc/heap.h"

/* Lets the root sources prepare for a collection. */
void roots_prepare(void);

/* The roots that no worker has claimed yet. */
struct root_claims {
    struct thread *thread;
    struct loader *loader;
    bool globals;
};

struct root_claims roots_unclaimed(void);

/* Each of these gives a part to one caller alone, and then NULL or nothing. */
struct thread *roots_claim_thread(struct root_claims *claims);
struct loader *roots_claim_loader(struct root_claims *claims);
void roots_visit_globals(struct root_claims *claims, ref_visitor *visit, void *context);

/* Visits whatever the caller can claim, with every loader taken to be alive. */
void roots_visit(struct root_claims *claims, ref_visitor *visit, void *context);

/* Updates or clears the weak roots. */
void roots_sweep_weak(weak_resolver *resolve, bool young_only);
