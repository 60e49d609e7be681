/* Keeps the heaviest few of many items, in memory that follows the few. */
#pragma once

#include "agent/base/vector.h"

struct ranked {
    uint64_t weight, item;
};

/* Set `limit`, where 0 keeps all, and zero the rest. */
struct ranking {
    VECTOR(struct ranked);
    size_t limit;
    uint64_t offered, floor;
};

/* Sorts by falling weight, then by rising item, and drops what is past the limit. */
void ranking_finish(struct ranking *ranking);

static inline void ranking_offer(struct ranking *ranking, uint64_t weight, uint64_t item)
{
    ranking->offered++;
    if (weight < ranking->floor)
        return;
    VECTOR_PUSH(ranking, (struct ranked){ weight, item });
    if (ranking->limit && ranking->count / 2 > ranking->limit)
        ranking_finish(ranking);
}

#define SCOPED_RANKING(name, most) AUTO_FREE struct ranking name = { .limit = (most) }
