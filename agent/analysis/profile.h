/* Stack samples, merged into a tree of calls. Methods that share a name, as overloads do, are one. */
#pragma once

#include "agent/base/map.h"
#include "agent/base/vector.h"
#include "agent/model/threads.h"

/* A node comes after its parent. */
struct profile_node {
    uint32_t name; /* index into the profile's names */
    uint32_t parent;
    uint64_t samples; /* that ended here */
};

/* The first node, which stands for all samples. */
enum { PROFILE_ROOT };

struct profile {
    VECTOR(const char *) names; /* java.util.HashMap.get, or a label in brackets */
    VECTOR(struct profile_node) nodes;
    uint64_t samples;
    uint64_t unwalked;    /* samples whose stack could not be followed to its start */
    uint64_t approximate; /* samples that lack a record of their inlined frames */
    int64_t duration_ns;
    bool is_wall; /* of all threads, rather than of CPU time */

    struct arena arena;
    struct map name_by_method, name_by_hash, children;
};

void profile_init(struct profile *profile, bool is_wall);
void profile_deinit(struct profile *profile);

/* Each returns the node of a path below `parent`, and adds what is new. `frames` are innermost first. */
uint32_t profile_add_label(struct profile *profile, uint32_t parent, const char *label);
uint32_t profile_add_frames(struct profile *profile, uint32_t parent, const struct model_frame *frames,
                            size_t count);

void profile_count(struct profile *profile, uint32_t node);

struct hot_method {
    const char *name;
    uint64_t self;  /* samples in the method itself */
    uint64_t total; /* with those in what it calls; recursion counts once */
};

struct hot_methods {
    struct hot_method *items; /* the most `self` first, then the most `total` */
    size_t count;
};

/* The result, names included, lives in the arena. */
struct hot_methods profile_hot_methods(struct arena *arena, const struct profile *profile, size_t limit);
