/* What is plainly wrong with a running JVM, in a sentence each, with the evidence. The caller measures; the
 * thresholds are all in findings.c. */
#pragma once

#include "agent/analysis/locks.h"

/* Successive looks at the stack of a running thread. Zeroed, it has seen nothing. */
enum { SPIN_REACH = 4 };
struct spin_watch {
    /* The methods that every look found among the innermost frames, at the same depth, innermost first. */
    const struct model_method *methods[SPIN_REACH];
    size_t depths[SPIN_REACH];
    size_t count;
    unsigned looks;
    int64_t first_ns, last_ns, first_cpu_ns, last_cpu_ns;
};

/* Adds a look at a whole stack. One that shares no such method with the others starts the watch anew. */
void spin_watch_add(struct spin_watch *watch, const struct model_frame *frames, size_t count, int64_t now,
                    int64_t cpu_ns);

/* The heap that collections leave, for as long as it has not fallen. Zeroed, it has seen nothing. */
struct heap_trend {
    unsigned rises;
    int64_t first_bytes, last_bytes;
    int64_t first_ns, last_ns;
    int64_t first_collections, last_collections;
};

/* Call at every sample. `retained` leaves out eden. */
void heap_trend_add(struct heap_trend *trend, int64_t collections, int64_t retained, int64_t now);

struct busy_thread {
    const char *name;
    int32_t tid;
    const struct spin_watch *watch;
};

/* Unknown figures are negative. */
struct symptoms {
    const struct lock_graph *locks; /* may be NULL */
    const struct busy_thread *busy;
    size_t busy_count;
    const struct heap_trend *trend;
    int64_t heap_max, old_used, old_max;

    int64_t window_ns; /* the recent time that the figures below cover */
    int64_t collections;
    double pause_share;   /* of that time */
    double collector_cpu; /* in processors */
    double cpu_limit;
    int64_t periods, throttled_periods, throttled_ns;
};

/*  name           id in JSON */
#define FINDING_KINDS(X)          \
    X(DEADLOCK, "deadlock")       \
    X(FULL_HEAP, "full_heap")     \
    X(RISING_HEAP, "rising_heap") \
    X(THROTTLED, "throttled")     \
    X(SPINNING, "spinning")

enum finding_kind {
#define X(name, id) FINDING_##name,
    FINDING_KINDS(X)
#undef X
};

struct finding {
    enum finding_kind kind;
    const char *title, *evidence;
    int32_t tid; /* a thread to look at, or 0 */
};

struct findings {
    struct finding *items; /* in the order of their kinds, which is the gravest first */
    size_t count;
};

struct findings findings_of(struct arena *arena, const struct symptoms *symptoms);
const char *finding_id(enum finding_kind kind);
