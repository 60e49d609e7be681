#include "agent/report/threads.h"

json_t *identity_json(const struct model_identity *identity)
{
    return json_pack("{so so so so}", "name", text_json(identity->vm_name), "version",
                     text_json(identity->vm_version), "info", text_json(identity->vm_info), "release",
                     figure_json(identity->release ? identity->release : MODEL_UNKNOWN));
}

json_t *frame_json(const struct model_frame *frame)
{
    const struct model_method *method = frame->method;
    if (frame->kind == MODEL_FRAME_NATIVE_CODE)
        return json_pack("{so so so}", "pc", address_json(frame->pc), "function", text_json(method->name),
                         "library", text_json(method->source_file));
    return json_pack("{so so so so so sb}", "class", text_json(method->class_name), "method",
                     text_json(method->name), "module", text_json(method->module), "file",
                     text_json(method->source_file), "line",
                     figure_json(frame->line < 0 ? MODEL_UNKNOWN : frame->line), "native", method->is_native);
}

static json_t *frames_json(const struct model_thread *thread)
{
    json_t *frames = json_array();
    for (size_t i = 0; i < thread->frame_count; i++)
        json_array_append_new(frames, frame_json(&thread->frames[i]));
    return frames;
}

static json_t *object_json(const struct model_lock *lock)
{
    return json_pack("{so so}", "object", address_json(lock->object), "class", text_json(lock->class_name));
}

static json_t *lock_json(const struct model_lock *lock)
{
    static const char *const kinds[] = {
        [MODEL_LOCK_LOCKED] = "locked",
        [MODEL_LOCK_WAITING_TO_LOCK] = "waiting_to_lock",
        [MODEL_LOCK_WAITING_ON] = "waiting_on",
        [MODEL_LOCK_WAITING_TO_RELOCK] = "waiting_to_relock",
        [MODEL_LOCK_PARKING] = "parking",
        [MODEL_LOCK_ELIMINATED] = "eliminated",
        [MODEL_LOCK_AWAITING_CLASS] = "awaiting_class",
    };
    json_t *json = json_pack("{ss sI}", "kind", kinds[lock->kind], "frame", (json_int_t)lock->frame);
    json_object_update_new(json, object_json(lock));
    return json;
}

static json_t *locks_json(const struct model_lock *locks, size_t count,
                          json_t *(*convert)(const struct model_lock *))
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, convert(&locks[i]));
    return array;
}

static json_t *state_json(const struct model_thread *thread)
{
    return thread->state == MODEL_THREAD_UNKNOWN ? json_null()
                                                 : json_string(model_thread_state_name(thread->state));
}

static json_t *os_id_json(int32_t id)
{
    return id > 0 ? json_integer(id) : json_null();
}

/* Enough to tell the thread from all others. */
static json_t *thread_reference_json(const struct model_thread *thread)
{
    return json_pack("{so so so}", "name", text_json(thread->name), "id", figure_json(thread->java_id), "nid",
                     os_id_json(thread->nid));
}

json_t *thread_json(const struct model_thread *thread)
{
    json_t *json = thread_reference_json(thread);
    json_object_set_new(json, "tid", os_id_json(thread->tid));
    json_object_set_new(json, "java", json_boolean(thread->is_java));
    json_object_set_new(json, "virtual", json_boolean(thread->is_virtual));
    json_object_set_new(json, "daemon", json_boolean(thread->is_daemon));
    json_object_set_new(json, "priority", figure_json(thread->priority));
    json_object_set_new(json, "state", state_json(thread));
    json_object_set_new(json, "activity", text_json(model_thread_activity(thread)));
    json_object_set_new(json, "cpu_ns", figure_json(thread->cpu_ns));
    json_object_set_new(json, "elapsed_ns", figure_json(thread->elapsed_ns));
    json_object_set_new(json, "allocated_bytes", figure_json(thread->allocated_bytes));
    json_object_set_new(json, "delays_safepoint", json_boolean(thread->delays_safepoint));
    json_object_set_new(json, "frames", frames_json(thread));
    json_object_set_new(json, "stack_gap", text_json(thread->stack_gap));
    json_object_set_new(json, "locks", locks_json(thread->locks, thread->lock_count, lock_json));
    json_object_set_new(json, "synchronizers",
                        locks_json(thread->synchronizers, thread->synchronizer_count, object_json));
    return json;
}

static json_t *deadlocks_json(const struct lock_graph *graph)
{
    json_t *deadlocks = json_array();
    for (size_t i = 0; i < graph->deadlock_count; i++) {
        json_t *cycle = json_array();
        for (size_t j = 0; j < graph->deadlocks[i].count; j++) {
            const struct lock_wait *wait = &graph->deadlocks[i].waits[j];
            json_array_append_new(
                cycle, json_pack("{so so so}", "thread", thread_reference_json(wait->thread), "lock",
                                 lock_json(wait->lock), "owner", thread_reference_json(wait->owner)));
        }
        json_array_append_new(deadlocks, cycle);
    }
    return deadlocks;
}

static json_t *blockers_json(const struct lock_graph *graph)
{
    json_t *blockers = json_array();
    for (size_t i = 0; i < graph->blocker_count; i++) {
        const struct blocker *blocker = &graph->blockers[i];
        json_array_append_new(
            blockers, json_pack("{so sI sI}", "thread", thread_reference_json(blocker->thread), "direct",
                                (json_int_t)blocker->direct, "total", (json_int_t)blocker->total));
    }
    return blockers;
}

json_t *thread_dump_json(const struct model_threads *threads)
{
    SCOPED_ARENA(arena);
    struct lock_graph graph = lock_graph_build(&arena, threads);
    json_t *items = json_array();
    for (size_t i = 0; i < threads->count; i++)
        json_array_append_new(items, thread_json(&threads->items[i]));
    return json_pack("{so so so so so so}", "vm", identity_json(&threads->identity), "time",
                     figure_json(threads->time ? threads->time : MODEL_UNKNOWN), "gap",
                     text_json(threads->gap), "threads", items, "deadlocks", deadlocks_json(&graph),
                     "blockers", blockers_json(&graph));
}

json_t *stack_groups_json(const struct stack_groups *groups)
{
    json_t *array = json_array();
    for (size_t i = 0; i < groups->count; i++) {
        const struct stack_group *group = &groups->items[i];
        json_t *members = json_array();
        for (size_t j = 0; j < group->count; j++)
            json_array_append_new(members, thread_reference_json(group->threads[j]));
        json_array_append_new(array, json_pack("{so so so}", "threads", members, "state",
                                               state_json(group->threads[0]), "frames",
                                               frames_json(group->threads[0])));
    }
    return array;
}
