/* Follows a JVM's threads from sample to sample.
 *
 * Most threads of a large JVM sleep, and one that has not run is as it was. So a sample reads one small file
 * for each thread, and everything else only for those that ran. */
#pragma once

#include "agent/model/reader.h"
#include "agent/target/memory.h"
#include "tools/cjtop/picture.h"

struct tracked {
    struct task task;
    struct task_files files;
    struct thread_row row; /* owns its name and top frame */
    bool ran;              /* in the last interval, or is new */
    bool is_young;         /* started after the first sample */
    bool has_java_name, is_waiting;
    int64_t allocated_bytes;
    struct model_thread *thread; /* what the reader needs to sample it, or NULL */
    struct spin_watch spin;
};

struct tracker {
    VECTOR(struct tracked *) threads; /* the busiest first */
    struct map by_tid;
    int64_t taken, interval_ns;
    int64_t collector_cpu_ns; /* spent by the collector's threads since the first sample */
    bool waiters_moved;       /* a thread has begun or ceased to wait for a lock; the caller clears this */
    bool lost_allocators;     /* a thread ended in the last interval, and took its count of bytes along */
    struct model_frame *frames;
};

void tracker_deinit(struct tracker *tracker);

/* Takes the kernel's figures. What the JVM said of a thread that has run since is forgotten. */
bool tracker_measure(struct tracker *tracker, const struct process *process, struct error *err);
/* Takes names, states and any top frames from a list in which `nid` is set, and sets each `tid` there. */
void tracker_learn(struct tracker *tracker, struct model_threads *threads);
/* Takes names, states and allocation from the JVM's memory. Call after tracker_measure. */
void tracker_read(struct tracker *tracker, struct reader *reader);

/* Reads the thread's top frame, unless that is known. Returns whether it read one. */
bool tracker_fill_frame(struct tracker *tracker, struct reader *reader, struct tracked *tracked);
/* Looks at the stacks of the busiest few threads, for their spin watches. */
void tracker_probe(struct tracker *tracker, const struct process *process, struct reader *reader);

/* Bytes a second of all threads, or -1. */
double tracker_allocation_rate(const struct tracker *tracker);
struct roster *tracker_roster(const struct tracker *tracker);
