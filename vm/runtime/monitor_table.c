#include "vm/runtime/monitor_table.h"

#include "agent/base/alloc.h"
#include "vm/gc/heap.h"
#include "vm/runtime/monitors.h"

enum { CHUNK_MONITORS = 1024, MAX_MONITORS = 1 << (MARK_HASH_SHIFT - MARK_MONITOR_SHIFT) };

static struct monitor *chunks[MAX_MONITORS / CHUNK_MONITORS];
static struct monitor *in_use, *idle;
static uint32_t made;
static struct mutex table_lock;

struct monitor *monitor_of_mark(uint64_t mark)
{
    uint32_t index = (mark & MARK_LOCK_MASK) >> MARK_MONITOR_SHIFT;
    return &chunks[index / CHUNK_MONITORS][index % CHUNK_MONITORS];
}

static struct monitor *take_monitor(void)
{
    struct monitor *monitor = idle;
    if (monitor) {
        idle = monitor->next;
    } else {
        VM_CHECK(made < MAX_MONITORS);
        if (made % CHUNK_MONITORS == 0)
            chunks[made / CHUNK_MONITORS] = must_alloc(CHUNK_MONITORS, sizeof *monitor);
        monitor = &chunks[made / CHUNK_MONITORS][made % CHUNK_MONITORS];
        monitor->index = made++;
    }
    monitor->next = in_use;
    in_use = monitor;
    return monitor;
}

static bool is_inflated(uint64_t mark)
{
    return (mark & MARK_TAG_MASK) == MARK_TAG_INFLATED;
}

struct monitor *monitor_inflate(struct object *object)
{
    uint64_t mark = LOAD_ACQUIRE(object->mark);
    if (is_inflated(mark))
        return monitor_of_mark(mark);
    MUTEX_SCOPE(&table_lock);
    mark = LOAD_ACQUIRE(object->mark);
    if (is_inflated(mark))
        return monitor_of_mark(mark);
    struct monitor *monitor = take_monitor();
    monitor->object = ref_encode(object);
    uint64_t lock_bits = (uint64_t)monitor->index << MARK_MONITOR_SHIFT | MARK_TAG_INFLATED;
    do {
        monitor->owner = mark & MARK_OWNER_MASK;
        monitor->depth = (mark & MARK_DEPTH_MASK) >> MARK_DEPTH_SHIFT;
        monitor->latch = monitor->owner ? LATCH_HELD : LATCH_FREE;
    } while (!ATOMIC_CAS(object->mark, &mark, (mark & ~MARK_LOCK_MASK) | lock_bits));
    return monitor;
}

/* A monitor that stays has an owner or a user, who holds its object anyway: so the rest can be strong roots.
 */
static void deflate_idle_monitors(void)
{
    for (struct monitor **link = &in_use, *monitor; (monitor = *link);) {
        if (monitor->users > 0 || monitor->latch != LATCH_FREE) {
            link = &monitor->next;
            continue;
        }
        ref_decode(monitor->object)->mark &= ~MARK_LOCK_MASK;
        *link = monitor->next;
        monitor->next = idle;
        idle = monitor;
    }
}

static void visit_monitors(ref_visitor *visit, void *context)
{
    for (struct monitor *monitor = in_use; monitor; monitor = monitor->next)
        visit(&monitor->object, context);
}

void monitors_init(void)
{
    heap_add_root_source((struct root_source){ deflate_idle_monitors, visit_monitors });
}
