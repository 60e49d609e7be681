#include "agent/report/heap_dump.h"

#include "agent/base/clock.h"
#include "agent/base/map.h"
#include "agent/base/vector.h"
#include "agent/format/hprof_output.h"

/* Objects name a trace, which is this empty one. Thread i has serial i + 1 and trace i + 2. */
enum { ID = 8, EMPTY_TRACE = 1, FIRST_THREAD_TRACE = 2 };

struct dump {
    struct hprof_output out;
    struct reader *reader;
    const struct model_classes *classes;
    struct model_threads threads;
    struct heap_dump_options options;
    struct arena arena;
    struct map strings;       /* id -> text */
    struct map class_serials; /* by class id */
    uint32_t *field_bytes;    /* of an instance, by class index */
    const char **mirror_field_names;
    const struct model_class *mirror_class;
    uint64_t frame_count, reported;
};

static unsigned size_of(enum model_type type)
{
    return hprof_type_size(type, ID);
}

/* Writes the string's record if it is new, so it is called between records. `text` must outlive the dump. */
static uint64_t intern(struct dump *dump, const char *text)
{
    if (!text)
        text = "";
    size_t length = strlen(text);
    for (uint64_t id = hash_bytes(text, length) >> 2 | 1;; id += 2) {
        struct map_entry *entry = map_insert(&dump->strings, id);
        if (!entry->pointer) {
            entry->pointer = (void *)text;
            hprof_begin_record(&dump->out, HPROF_UTF8, ID + length);
            hprof_put(&dump->out, id, ID);
            hprof_put_bytes(&dump->out, text, length);
        }
        if (strcmp(entry->pointer, text) == 0)
            return id;
    }
}

static const char *internal_name(struct arena *arena, const char *name)
{
    char *internal = arena_strdup(arena, name);
    for (char *at = internal; *at; at++)
        *at = *at == '.' ? '/' : *at == '/' ? '+' : *at;
    return internal;
}

/* Readers want every name before the heap, so those of the members are written here too. */
static void declare_class(struct dump *dump, const struct model_class *class)
{
    for (uint32_t i = 0; i < class->field_count; i++)
        dump->field_bytes[class->index] += size_of(class->fields[i].type);
    if (!class->id)
        return;
    for (uint32_t i = 0; i < class->declared_field_count; i++)
        intern(dump, class->fields[i].name);
    for (uint32_t i = 0; i < class->static_count; i++)
        intern(dump, class->statics[i].name);
    uint64_t name = intern(dump, internal_name(&dump->arena, class->name));
    map_insert(&dump->class_serials, class->id)->number = class->index + 1;
    hprof_begin_record(&dump->out, HPROF_LOAD_CLASS, 2 * ID + 8);
    hprof_put(&dump->out, class->index + 1, 4);
    hprof_put(&dump->out, class->id, ID);
    hprof_put(&dump->out, EMPTY_TRACE, 4);
    hprof_put(&dump->out, name, ID);
}

static void declare_mirror_fields(struct dump *dump)
{
    const struct model_class *class = model_classes_find(dump->classes, "java.lang.Class");
    if (!class)
        return;
    dump->mirror_class = class;
    dump->mirror_field_names = ARENA_ARRAY(&dump->arena, const char *, class->field_count);
    for (uint32_t i = 0; i < class->field_count; i++) {
        dump->mirror_field_names[i] = arena_format(&dump->arena, "<%s>", class->fields[i].name);
        intern(dump, dump->mirror_field_names[i]);
    }
}

static uint32_t class_serial_of(const struct dump *dump, const struct model_method *method)
{
    const struct map_entry *known = map_find(&dump->class_serials, method->class_id);
    if (known && strcmp(dump->classes->items[known->number - 1]->name, method->class_name) == 0)
        return known->number;
    const struct model_class *class = model_classes_find(dump->classes, method->class_name);
    return class ? class->index + 1 : 0;
}

static void write_frame(struct dump *dump, const struct model_frame *frame)
{
    const struct model_method *method = frame->method;
    uint64_t name = intern(dump, method->name), descriptor = intern(dump, method->descriptor);
    uint64_t file = intern(dump, method->source_file ? method->source_file : "Unknown Source");
    int32_t line = method->is_native ? HPROF_LINE_NATIVE : frame->line > 0 ? frame->line : HPROF_LINE_UNKNOWN;
    hprof_begin_record(&dump->out, HPROF_FRAME, 4 * ID + 8);
    hprof_put(&dump->out, ++dump->frame_count, ID);
    hprof_put(&dump->out, name, ID);
    hprof_put(&dump->out, descriptor, ID);
    hprof_put(&dump->out, file, ID);
    hprof_put(&dump->out, method->class_name ? class_serial_of(dump, method) : 0, 4);
    hprof_put(&dump->out, (uint32_t)line, 4);
}

static void write_trace(struct dump *dump, uint32_t serial, uint32_t thread, const struct model_frame *frames,
                        size_t count)
{
    uint64_t first = dump->frame_count + 1;
    for (size_t i = 0; i < count; i++)
        write_frame(dump, &frames[i]);
    hprof_begin_record(&dump->out, HPROF_TRACE, 12 + count * ID);
    hprof_put(&dump->out, serial, 4);
    hprof_put(&dump->out, thread, 4);
    hprof_put(&dump->out, count, 4);
    for (size_t i = 0; i < count; i++)
        hprof_put(&dump->out, first + i, ID);
}

typedef VECTOR(struct model_static) static_list;

/* HPROF has no place for the fields of a Class object. What they alone hold, such as ClassValue entries,
 * would pass for garbage, so they are listed among the statics. */
static void add_mirror_fields(struct dump *dump, const struct model_class *class, static_list *statics)
{
    struct model_object mirror;
    struct error ignored;
    if (!reader_object(dump->reader, class->id, &mirror, &ignored) || mirror.class != dump->mirror_class ||
        !mirror.data)
        return;
    for (uint32_t i = 0; i < mirror.class->field_count; i++) {
        const struct model_field *field = &mirror.class->fields[i];
        uint64_t value = model_load(&dump->classes->encoding, mirror.data + field->offset, field->type);
        if (field->type == MODEL_TYPE_OBJECT && value && value != class->loader)
            VECTOR_PUSH(statics, (struct model_static){ dump->mirror_field_names[i], field->type, value });
    }
}

static void write_class(struct dump *dump, const struct model_class *class)
{
    AUTO_FREE static_list statics = { 0 };
    for (uint32_t i = 0; i < class->static_count; i++)
        VECTOR_PUSH(&statics, class->statics[i]);
    add_mirror_fields(dump, class, &statics);
    statics.count = MIN(statics.count, UINT16_MAX);
    uint32_t size = 1 + 7 * ID + 14 + class->declared_field_count * (ID + 1);
    VECTOR_FOREACH (field, &statics)
        size += ID + 1 + size_of(field->type);

    struct hprof_output *out = &dump->out;
    hprof_begin_item(out, size);
    hprof_put(out, HPROF_CLASS, 1);
    hprof_put(out, class->id, ID);
    hprof_put(out, EMPTY_TRACE, 4);
    hprof_put(out, class->super ? class->super->id : 0, ID);
    hprof_put(out, class->loader, ID);
    hprof_put(out, class->signers, ID);
    hprof_put(out, class->protection_domain, ID);
    hprof_put_bytes(out, NULL, 2 * ID);
    hprof_put(out, dump->field_bytes[class->index], 4);
    hprof_put(out, 0, 2);
    hprof_put(out, statics.count, 2);
    VECTOR_FOREACH (field, &statics) {
        hprof_put(out, intern(dump, field->name), ID);
        hprof_put(out, field->type, 1);
        hprof_put(out, field->value, size_of(field->type));
    }
    hprof_put(out, class->declared_field_count, 2);
    for (uint32_t i = 0; i < class->declared_field_count; i++) {
        hprof_put(out, intern(dump, class->fields[i].name), ID);
        hprof_put(out, class->fields[i].type, 1);
    }
}

ALWAYS_INLINE uint8_t *convert_value(uint8_t *to, const uint8_t *from, enum model_type type,
                                     const struct model_encoding *encoding)
{
    switch (type) {
    case MODEL_TYPE_OBJECT:
        return hprof_store(to, model_load_reference(encoding, from), ID);
    case MODEL_TYPE_LONG:
    case MODEL_TYPE_DOUBLE:
        return hprof_store(to, model_load_bits(encoding, from, 8), 8);
    case MODEL_TYPE_INT:
    case MODEL_TYPE_FLOAT:
        return hprof_store(to, model_load_bits(encoding, from, 4), 4);
    case MODEL_TYPE_SHORT:
    case MODEL_TYPE_CHAR:
        return hprof_store(to, model_load_bits(encoding, from, 2), 2);
    default:
        return hprof_store(to, *from, 1);
    }
}

static void write_instance(struct dump *dump, const struct model_object *object)
{
    const struct model_class *class = object->class;
    const struct model_encoding encoding = dump->classes->encoding;
    uint32_t bytes = dump->field_bytes[class->index], size = 2 * ID + 9 + bytes;
    if (UNLIKELY(size > HPROF_BUFFER_SIZE / 2)) {
        dump->reader->gap = "objects with more than 512 KB of fields are left out";
        return;
    }
    hprof_begin_item(&dump->out, size);
    uint8_t *at = hprof_store(hprof_reserve(&dump->out, size), HPROF_INSTANCE, 1);
    at = hprof_store(at, object->id, ID);
    at = hprof_store(at, EMPTY_TRACE, 4);
    at = hprof_store(at, class->id, ID);
    at = hprof_store(at, bytes, 4);
    const uint8_t *data = object->data;
    const struct model_field *field = class->fields;
    for (uint32_t left = class->field_count; left > 0; left--, field++)
        at = convert_value(at, data + field->offset, field->type, &encoding);
}

ALWAYS_INLINE void write_elements(struct dump *dump, const uint8_t *from, size_t count, enum model_type type)
{
    const struct model_encoding encoding = dump->classes->encoding;
    size_t step = model_type_size(&encoding, type);
    for (size_t piece; count > 0; count -= piece) {
        piece = MIN(count, HPROF_BUFFER_SIZE / ID);
        uint8_t *to = hprof_reserve(&dump->out, piece * size_of(type));
        for (size_t i = 0; i < piece; i++, from += step)
            to = convert_value(to, from, type, &encoding);
    }
}

static void write_array(struct dump *dump, const struct model_object *array)
{
    struct hprof_output *out = &dump->out;
    enum model_type type = array->class->element_type;
    bool references = type == MODEL_TYPE_OBJECT;
    uint32_t header = ID + 9 + (references ? ID : 1), width = size_of(type), length = array->length;
    if (UNLIKELY((uint64_t)length * width > UINT32_MAX - header)) {
        length = (UINT32_MAX - header) / width;
        dump->reader->gap = "arrays are cut at 4 GB, the most that an HPROF record holds";
    }
    hprof_begin_item(out, header + length * width);
    uint8_t *at = hprof_reserve(out, header);
    at = hprof_store(at, references ? HPROF_OBJECT_ARRAY : HPROF_PRIMITIVE_ARRAY, 1);
    at = hprof_store(at, array->id, ID);
    at = hprof_store(at, EMPTY_TRACE, 4);
    at = hprof_store(at, length, 4);
    if (references) {
        hprof_store(at, array->class->id, ID);
        write_elements(dump, array->data, length, MODEL_TYPE_OBJECT);
        return;
    }
    *at = type;
    /* Each width gets a loop of its own. */
    if (width == 1)
        hprof_put_bytes(out, array->data, length);
    else if (width == 2)
        write_elements(dump, array->data, length, MODEL_TYPE_SHORT);
    else if (width == 4)
        write_elements(dump, array->data, length, MODEL_TYPE_INT);
    else
        write_elements(dump, array->data, length, MODEL_TYPE_LONG);
}

static bool write_object(void *context, const struct model_object *object)
{
    struct dump *dump = context;
    if (object->class->element_type)
        write_array(dump, object);
    else if (!object->mirrored)
        write_instance(dump, object);
    if (UNLIKELY(dump->reported != dump->out.written) && dump->options.progress)
        dump->options.progress(dump->reported = dump->out.written);
    return !dump->out.failure;
}

/* `extra` is the 8 bytes that follow the id for the kinds that have them. */
static void put_root(struct hprof_output *out, enum hprof_item_tag tag, object_id id, uint64_t extra)
{
    bool bare = tag == HPROF_ROOT_UNKNOWN || tag == HPROF_ROOT_STICKY_CLASS || tag == HPROF_ROOT_MONITOR_USED;
    hprof_begin_item(out, 1 + ID + (bare ? 0 : 8));
    hprof_put(out, tag, 1);
    hprof_put(out, id, ID);
    if (!bare)
        hprof_put(out, extra, 8);
}

static bool write_root(void *context, const struct model_root *root)
{
    struct dump *dump = context;
    bool on_thread = root->thread >= 0 && (size_t)root->thread < dump->threads.count &&
                     dump->threads.items[root->thread].object;
    if (!root->object || (on_thread && root->kind == MODEL_ROOT_THREAD))
        return true;
    if (root->kind == MODEL_ROOT_JNI_GLOBAL)
        put_root(&dump->out, HPROF_ROOT_JNI_GLOBAL, root->object, 0);
    else if (root->kind == MODEL_ROOT_SYSTEM_CLASS)
        put_root(&dump->out, HPROF_ROOT_STICKY_CLASS, root->object, 0);
    else if (root->kind == MODEL_ROOT_MONITOR)
        put_root(&dump->out, HPROF_ROOT_MONITOR_USED, root->object, 0);
    else if (on_thread)
        put_root(&dump->out,
                 root->kind == MODEL_ROOT_JAVA_FRAME ? HPROF_ROOT_JAVA_FRAME : HPROF_ROOT_JNI_LOCAL,
                 root->object, (uint64_t)(root->thread + 1) << 32 | (uint32_t)root->frame);
    else
        put_root(&dump->out, HPROF_ROOT_UNKNOWN, root->object, 0);
    return !dump->out.failure;
}

/* The roots come before the objects, so that a file which is cut short still has them. */
static bool write_records(struct dump *dump, struct error *err)
{
    const struct model_classes *classes = dump->classes;
    const struct model_thread *threads = dump->threads.items;
    dump->field_bytes = ARENA_ARRAY(&dump->arena, uint32_t, classes->count);
    for (size_t i = 0; i < classes->count; i++)
        declare_class(dump, classes->items[i]);
    declare_mirror_fields(dump);
    write_trace(dump, EMPTY_TRACE, 0, NULL, 0);
    for (size_t i = 0; i < dump->threads.count; i++)
        if (threads[i].object)
            write_trace(dump, FIRST_THREAD_TRACE + i, i + 1, threads[i].frames, threads[i].frame_count);
    for (size_t i = 0; i < classes->count; i++)
        if (classes->items[i]->id)
            write_class(dump, classes->items[i]);
    for (size_t i = 0; i < dump->threads.count; i++)
        if (threads[i].object)
            put_root(&dump->out, HPROF_ROOT_THREAD_OBJECT, threads[i].object,
                     (i + 1) << 32 | (FIRST_THREAD_TRACE + i));
    if (!reader_walk_roots(dump->reader, write_root, dump, err) ||
        !reader_walk_objects(dump->reader, true, write_object, dump, err))
        return false;
    hprof_begin_record(&dump->out, HPROF_END, 0);
    return true;
}

bool heap_dump_write(struct reader *reader, int fd, struct heap_dump_options options, struct error *err)
{
    struct dump dump = { .reader = reader, .options = options, .classes = reader_classes(reader, err) };
    bool ok =
        dump.classes && reader_threads(reader, &dump.arena, READ_STACKS, &dump.threads, err) &&
        hprof_output_open(&dump.out, fd, options.gzip_level, ID, clock_read(CLOCK_REALTIME) / NS_PER_MS, err);
    if (ok) {
        struct error later;
        ok = write_records(&dump, err);
        ok = hprof_output_close(&dump.out, ok ? err : &later) && ok;
    }
    map_deinit(&dump.strings);
    map_deinit(&dump.class_serials);
    arena_deinit(&dump.arena);
    return ok;
}
