/* java.lang.ref. Tracing sets a Reference aside instead of following its referent. Afterwards those whose
 * referents were not reached are cleared, from the strongest kind to the weakest, and put on the pending
 * list, which the class library's reference handler empties into their queues. */
#pragma once

#include "vm/gc/heap.h"

/* The reference handler's side. Waiting may stop. */
void references_wait_for_pending(struct thread *self);
struct object *references_take_pending(void);

/* The rest is private to vm/gc. */

void references_init(void);
void references_begin(bool clear_all_soft);

/* Whether the Reference, at its final address for this tracing, was set aside. If not, the caller traces the
 * referent, which is not null, as a strong field. */
bool references_discover(unsigned worker, struct object *reference, const struct class *class);

/* `keep_alive` queues a slot for worker 0, and `trace` follows what was queued. */
void references_process(weak_resolver *resolve, void (*keep_alive)(ref_t *slot), void (*trace)(void));

/* Once every object is in its place. `free_bytes` sets how long soft references last from now on. */
void references_end(size_t free_bytes);
