/* Linking calls, and selecting what they run. Each returns NULL with an exception pending. */
#pragma once

#include "vm/translate/profile.h"

/* Links the site of the call that is running, and returns its target. */
struct method *call_site_link(struct thread *self, struct call_site *site);

/* What an instance call runs on a receiver of this class. */
struct method *select_method(struct thread *self, struct class *receiver, struct method *method, enum dispatch dispatch);
/* The same, with the site's checks, and noted in its profile. */
struct method *call_site_select(struct thread *self, struct call_site *site, struct class *receiver);
