/* Threads, their stacks, and the roots. */
#include "agent/readers/hprof/internal.h"

/* `numbers` are the two that may follow the id: a thread's serial, then a trace's serial or a frame's depth.
 */
struct root_item {
    uint8_t tag;
    uint64_t id;
    uint32_t numbers[2];
};

struct stacks {
    struct hprof_reader *reader;
    struct map frames; /* by id, as recursion repeats them */
    struct map traces; /* by serial -> the thread that has it */
};

static const struct model_frame *read_frame(struct stacks *stacks, uint64_t id)
{
    struct hprof_reader *reader = stacks->reader;
    struct map_entry *known = map_insert(&stacks->frames, id);
    if (known->pointer)
        return known->pointer;
    const struct map_entry *record = map_find(&reader->frames, id);
    struct cursor in = record ? hprof_record_body(reader, record->number) : cursor_over(NULL, 0);
    unsigned id_size = reader->snapshot.id_size;
    struct model_method *method = ARENA_NEW(&reader->arena, struct model_method);
    hprof_read_id(&in, id_size);
    method->name = hprof_string(reader, hprof_read_id(&in, id_size), "?");
    method->descriptor = hprof_string(reader, hprof_read_id(&in, id_size), NULL);
    method->source_file = hprof_string(reader, hprof_read_id(&in, id_size), NULL);
    const struct map_entry *class = map_find(&reader->class_by_serial, cursor_be32(&in));
    method->class_name = class ? hprof_class_name(reader, class->number) : "?";
    int32_t line = cursor_be32(&in);
    method->is_native = line == HPROF_LINE_NATIVE;
    struct model_frame frame = { method, line > 0 ? line : MODEL_UNKNOWN };
    return known->pointer = arena_copy(&reader->arena, &frame, sizeof frame);
}

static struct snapshot_thread read_thread(struct stacks *stacks, uint64_t id, uint32_t trace)
{
    struct hprof_reader *reader = stacks->reader;
    struct snapshot_thread thread = { id };
    const struct map_entry *record = map_find(&reader->traces, trace);
    const struct snapshot_thread *twin = map_get(&stacks->traces, trace);
    if (twin)
        return (struct snapshot_thread){ id, twin->frames, twin->frame_count };
    if (!record)
        return thread;
    struct cursor in = hprof_record_body(reader, record->number);
    cursor_bytes(&in, 8);
    uint32_t claimed = cursor_be32(&in);
    thread.frame_count = MIN(claimed, cursor_remaining(&in) / reader->snapshot.id_size);
    struct model_frame *frames = ARENA_ARRAY(&reader->arena, struct model_frame, thread.frame_count);
    for (uint32_t i = 0; i < thread.frame_count; i++)
        frames[i] = *read_frame(stacks, hprof_read_id(&in, reader->snapshot.id_size));
    thread.frames = frames;
    map_put(&stacks->traces, trace, arena_copy(&reader->arena, &thread, sizeof thread));
    return thread;
}

static enum model_root_kind kind_of(uint8_t tag)
{
    static const enum model_root_kind kinds[] = {
        [HPROF_ROOT_JNI_GLOBAL] = MODEL_ROOT_JNI_GLOBAL,
        [HPROF_ROOT_JNI_LOCAL] = MODEL_ROOT_JNI_LOCAL,
        [HPROF_ROOT_JAVA_FRAME] = MODEL_ROOT_JAVA_FRAME,
        [HPROF_ROOT_NATIVE_STACK] = MODEL_ROOT_NATIVE_STACK,
        [HPROF_ROOT_STICKY_CLASS] = MODEL_ROOT_SYSTEM_CLASS,
        [HPROF_ROOT_THREAD_BLOCK] = MODEL_ROOT_THREAD_BLOCK,
        [HPROF_ROOT_MONITOR_USED] = MODEL_ROOT_MONITOR,
        [HPROF_ROOT_THREAD_OBJECT] = MODEL_ROOT_THREAD,
    };
    return tag < COUNT_OF(kinds) ? kinds[tag] : MODEL_ROOT_UNKNOWN;
}

static struct snapshot_root make_root(const struct snapshot *snapshot, const struct map *threads,
                                      const struct root_item *item)
{
    struct snapshot_root root = { item->id, kind_of(item->tag) };
    bool in_frame = root.kind == MODEL_ROOT_JAVA_FRAME || root.kind == MODEL_ROOT_JNI_LOCAL;
    bool on_stack = in_frame || root.kind == MODEL_ROOT_NATIVE_STACK || root.kind == MODEL_ROOT_THREAD_BLOCK;
    const struct map_entry *thread = on_stack ? map_find(threads, item->numbers[0]) : NULL;
    if (thread)
        root.thread = &snapshot->threads.items[thread->number];
    if (thread && in_frame && item->numbers[1] < root.thread->frame_count)
        root.frame = &root.thread->frames[item->numbers[1]];
    return root;
}

void hprof_read_roots(struct hprof_reader *reader)
{
    struct snapshot *snapshot = &reader->snapshot;
    struct stacks stacks = { reader };
    SCOPED_VECTOR(struct root_item, items);
    SCOPED_MAP(threads);
    VECTOR_FOREACH (segment, &reader->segments) {
        VECTOR_FOREACH (offset, &segment->others) {
            struct cursor in = hprof_range(reader, *offset, segment->end);
            struct root_item item = { cursor_u8(&in) };
            item.id = hprof_read_id(&in, snapshot->id_size);
            item.numbers[0] = cursor_be32(&in);
            item.numbers[1] = cursor_be32(&in);
            if (item.tag == HPROF_CLASS || !item.id)
                continue;
            VECTOR_PUSH(&items, item);
            if (item.tag == HPROF_ROOT_THREAD_OBJECT) {
                map_insert(&threads, item.numbers[0])->number = snapshot->threads.count;
                VECTOR_PUSH(&snapshot->threads, read_thread(&stacks, item.id, item.numbers[1]));
            }
        }
    }
    VECTOR_FOREACH (item, &items)
        VECTOR_PUSH(&snapshot->roots, make_root(snapshot, &threads, item));
    map_deinit(&stacks.frames);
    map_deinit(&stacks.traces);
}
