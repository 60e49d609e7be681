#include "agent/analysis/ranking.h"

static int compare(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight < b->weight ? 1 : -1;
    return (a->item > b->item) - (a->item < b->item);
}

void ranking_finish(struct ranking *ranking)
{
    if (ranking->count)
        qsort(ranking->items, ranking->count, sizeof *ranking->items, compare);
    if (ranking->limit && ranking->count > ranking->limit) {
        ranking->count = ranking->limit;
        ranking->floor = VECTOR_LAST(ranking).weight + 1;
    }
}
