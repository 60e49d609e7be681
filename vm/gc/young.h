/* The young collection: copies what is reachable in eden and the survivor space that is in use to the other
 * survivor space or, when it is old enough or finds no room, to the old generation. Private to vm/gc. */
#pragma once

#include "vm/model/object.h"

struct young_result {
    size_t bytes_by_age[MARK_AGE_MAX + 1]; /* in the survivor space */
    bool promotion_failed; /* some objects stayed where they were, and a full collection must follow */
};

/* The other survivor space is empty. */
struct young_result young_collect(void);
