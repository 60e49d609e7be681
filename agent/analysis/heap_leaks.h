/* Leak suspects: the places where a large share of the heap piles up.
 *
 * From each large child of the roots, the search goes down the dominator tree while few children hold most of
 * the bytes, and names the collection at which they spread out. Children of the roots that are large only
 * together, such as the threads of a pool, are named by their class, with a typical member followed down. */
#pragma once

#include "agent/analysis/heap_groups.h"
#include "agent/analysis/heap_paths.h"

enum { SUSPECT_PERCENT = 10, SUSPECT_MIN_BYTES = 1 << 20 };

struct suspect {
    heap_node node; /* where the bytes pile up; for a group, within the typical member */
    uint64_t retained, objects;
    const char *group_class; /* NULL unless it is a group */
    uint64_t members;
    const char *element_class; /* the commonest among its elements or values, or NULL */
    uint64_t loaders;          /* class loaders that `node` retains, itself included */
    heap_groups contents;      /* what `node` retains, by class, most bytes first */
    struct heap_path path;
};

typedef VECTOR(struct suspect) suspect_list;

/* Largest first. */
bool heap_find_suspects(const struct heap_index *index, suspect_list *suspects, struct arena *arena,
                        struct error *err);
void heap_suspects_deinit(suspect_list *suspects);
