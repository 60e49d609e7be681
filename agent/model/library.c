#include "agent/model/library.h"

#include "agent/base/map.h"
#include "agent/base/vector.h"
#include "agent/model/values.h"

enum { MAX_PROPERTIES = 1 << 20, MAX_PROPERTY_CHARS = 1 << 24, MAX_DEFAULTS = 8 };

static uint64_t field_or_zero(struct reader *reader, object_id object, const char *name)
{
    uint64_t value = 0;
    object_read_field(reader, object, name, &value);
    return value;
}

struct property_scan {
    struct reader *reader;
    struct arena *arena;
    const struct model_encoding *encoding;
    struct map seen_nodes, seen_keys;
    VECTOR(struct model_property) found;
};

static void add_property(struct property_scan *scan, object_id node)
{
    uint64_t value;
    if (!object_read_field(scan->reader, node, "val", &value))
        value = field_or_zero(scan->reader, node, "value");
    object_id key = field_or_zero(scan->reader, node, "key");
    struct model_property property = { object_read_string(scan->reader, scan->arena, key, MAX_PROPERTY_CHARS),
                                       object_read_string(scan->reader, scan->arena, value,
                                                          MAX_PROPERTY_CHARS) };
    if (property.key && property.value &&
        !map_insert(&scan->seen_keys, hash_bytes(property.key, strlen(property.key)))->number++)
        VECTOR_PUSH(&scan->found, property);
}

/* Reads the buckets of a Hashtable or a ConcurrentHashMap. */
static void scan_table(struct property_scan *scan, object_id table)
{
    struct error ignored;
    struct model_object array;
    if (!table || !reader_object(scan->reader, table, &array, &ignored) || !array.data ||
        array.class->element_type != MODEL_TYPE_OBJECT)
        return;
    SCOPED_VECTOR(object_id, buckets);
    for (size_t i = 0; i < MIN(array.length, MAX_PROPERTIES); i++)
        VECTOR_PUSH(&buckets,
                    model_load_reference(scan->encoding, array.data + i * scan->encoding->reference_size));
    VECTOR_FOREACH (bucket, &buckets) {
        /* A bucket that has become a tree keeps its list too. */
        object_id node = *bucket;
        object_read_field(scan->reader, node, "first", &node);
        while (node && scan->seen_nodes.count < MAX_PROPERTIES &&
               !map_insert(&scan->seen_nodes, node)->number++) {
            add_property(scan, node);
            node = field_or_zero(scan->reader, node, "next");
        }
    }
}

bool library_read_properties(struct reader *reader, struct arena *arena, struct model_properties *out,
                             struct error *err)
{
    const struct model_classes *classes = reader_classes(reader, err);
    if (!classes)
        return false;
    const struct model_class *system = model_classes_find(classes, "java.lang.System");
    const struct model_static *props = system ? model_class_static(system, "props") : NULL;
    struct property_scan scan = { reader, arena, &classes->encoding };
    object_id properties = props ? props->value : 0;
    for (int depth = 0; properties && depth < MAX_DEFAULTS; depth++) {
        /* Properties was a Hashtable until JDK 9 made it wrap a ConcurrentHashMap. */
        object_id map = properties;
        object_read_field(reader, properties, "map", &map);
        scan_table(&scan, field_or_zero(reader, map, "table"));
        scan_table(&scan, field_or_zero(reader, map, "nextTable"));
        properties = field_or_zero(reader, properties, "defaults");
    }
    out->count = scan.found.count;
    out->items = out->count ? arena_copy(arena, scan.found.items, out->count * sizeof *out->items) : NULL;
    VECTOR_DEINIT(&scan.found);
    map_deinit(&scan.seen_nodes);
    map_deinit(&scan.seen_keys);
    return out->count > 0 || error_set(err, "the system properties cannot be found in the heap");
}

struct owned {
    struct model_thread *owner;
    struct model_lock lock;
};

struct synchronizer_scan {
    const struct model_encoding *encoding;
    const struct model_field **owner_fields; /* by class index; NULL for what is no synchronizer */
    struct map threads;                      /* by their object */
    VECTOR(struct owned) found;
};

static bool note_synchronizer(void *context, const struct model_object *object)
{
    struct synchronizer_scan *scan = context;
    const struct model_field *field = scan->owner_fields[object->class->index];
    if (!field || !object->data)
        return true;
    struct model_thread *owner =
        map_get(&scan->threads, model_load_reference(scan->encoding, object->data + field->offset));
    if (owner)
        VECTOR_PUSH(&scan->found,
                    (struct owned){ owner, { .object = object->id, .class_name = object->class->name } });
    return true;
}

bool library_find_synchronizers(struct reader *reader, struct arena *arena, struct model_threads *threads,
                                struct error *err)
{
    const struct model_classes *classes = reader_classes(reader, err);
    if (!classes)
        return false;
    struct synchronizer_scan scan = { &classes->encoding,
                                      ARENA_ARRAY(arena, const struct model_field *, classes->count) };
    for (size_t i = 0; i < classes->count; i++)
        if (model_class_extends(classes->items[i], "java.util.concurrent.locks.AbstractOwnableSynchronizer"))
            scan.owner_fields[i] = model_class_field(classes->items[i], "exclusiveOwnerThread");
    for (size_t i = 0; i < threads->count; i++)
        if (threads->items[i].object)
            map_put(&scan.threads, threads->items[i].object, &threads->items[i]);

    bool ok = reader_walk_objects(reader, true, note_synchronizer, &scan, err);
    VECTOR_FOREACH (owned, &scan.found) {
        owned->owner->synchronizers = NULL;
        owned->owner->synchronizer_count = 0;
    }
    VECTOR_FOREACH (owned, &scan.found)
        owned->owner->synchronizer_count++;
    VECTOR_FOREACH (owned, &scan.found) {
        struct model_thread *owner = owned->owner;
        if (!owner->synchronizers) {
            owner->synchronizers = ARENA_ARRAY(arena, struct model_lock, owner->synchronizer_count);
            owner->synchronizer_count = 0;
        }
        owner->synchronizers[owner->synchronizer_count++] = owned->lock;
    }
    VECTOR_DEINIT(&scan.found);
    map_deinit(&scan.threads);
    return ok;
}

int64_t library_direct_buffer_bytes(struct reader *reader)
{
    struct error ignored;
    const struct model_classes *classes = reader_classes(reader, &ignored);
    if (!classes)
        return MODEL_UNKNOWN;
    const struct model_class *bits = model_classes_find(classes, "java.nio.Bits");
    if (!bits)
        return 0;
    const struct model_static *reserved = model_class_static(bits, "RESERVED_MEMORY");
    if (!reserved)
        reserved = model_class_static(bits, "reservedMemory");
    if (!reserved)
        return MODEL_UNKNOWN;
    /* A long in early updates of JDK 8, and an AtomicLong since. */
    return (int64_t)(reserved->type == MODEL_TYPE_OBJECT ? field_or_zero(reader, reserved->value, "value")
                                                         : reserved->value);
}
