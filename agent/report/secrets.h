/* Hides what looks like a password, token or key, so that evidence can be passed on. A secret that nothing
 * names as one cannot be told from other text, and stays. */
#pragma once

#include "agent/base/arena.h"

/* Masks the values in a command line or a URL: "-Ddb.password=x", "--token x", "?secret=x", "//user:x@host".
 * NULL stays NULL. */
const char *secrets_mask(struct arena *arena, const char *text);

/* Masks the whole value if `key` names a secret, and otherwise those inside it. */
const char *secrets_mask_value(struct arena *arena, const char *key, const char *value);
