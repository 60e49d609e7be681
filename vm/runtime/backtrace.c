/* Throwable.backtrace is a long[]: a flag for a hidden top frame, then one word for each entry, with the
 * method above the bytecode index. If a method's class can be unloaded, it is instead an Object[] of that
 * array and the mirrors that keep such classes alive. */
#include "vm/runtime/backtrace.h"

#include "agent/base/vector.h"
#include "vm/gc/barrier.h"
#include "vm/platform/flags.h"
#include "vm/runtime/allocate.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/string_table.h"
#include "vm/runtime/strings.h"

enum { BCI_BITS = 16, RESERVED_DEPTH = 128, USUAL_DEPTH = 64 };

struct capture {
    VECTOR(uint64_t) words;
    int32_t mirror_count;
};

static void capture_deinit(struct capture *capture)
{
    VECTOR_DEINIT(&capture->words);
}

static struct trace_entry unpack(uint64_t word)
{
    return (struct trace_entry){ (struct method *)(word >> BCI_BITS), (uint16_t)word };
}

static bool needs_mirror(const struct method *method)
{
    return !method->holder->loader->permanent;
}

/* Skips the frames that fill in and construct the throwable. Returns false at the end of the stack. */
static bool skip_construction(struct stack_walk *walk, const struct class *class)
{
    bool more = stack_walk_next(walk);
    static const char *const names[] = { "fillInStackTrace", "<init>" };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        while (more && strcmp(walk->method->name->text, names[i]) == 0 &&
               class_is_subtype(class, walk->method->holder))
            more = stack_walk_next(walk);
    return more;
}

static void capture_stack(struct capture *capture, struct thread *self, const struct class *class,
                          size_t limit)
{
    VECTOR_RESERVE(&capture->words, USUAL_DEPTH);
    struct stack_walk walk = stack_walk_start(self);
    bool more = skip_construction(&walk, class);
    VECTOR_PUSH(&capture->words, more && (walk.method->hints & METHOD_HIDDEN));
    for (; more && capture->words.count <= limit; more = stack_walk_next(&walk)) {
        if (walk.method->hints & METHOD_HIDDEN)
            continue;
        VECTOR_PUSH(&capture->words, (uint64_t)walk.method << BCI_BITS | walk.bci);
        capture->mirror_count += needs_mirror(walk.method);
    }
}

static struct object *words_in(struct object *record)
{
    return record && object_class(record)->shape == SHAPE_REF_ARRAY ? array_load_ref(record, 0) : record;
}

static struct object *words_of(const struct object *throwable)
{
    return words_in(JDK_REF(throwable, throwable_backtrace));
}

static void allocate_record(struct thread *self, struct handle throwable, int32_t depth, int32_t mirror_count)
{
    HANDLE_SCOPE(self);
    struct handle words = handle_new(self, array_new_primitive(self, 'J', depth + 1));
    struct object *record = handle_get(words);
    if (record && mirror_count > 0 &&
        (record = array_new(self, JDK_CLASS_OF(object)->array, mirror_count + 1)))
        heap_store_element(record, 0, handle_get(words));
    JDK_SET_REF(handle_get(throwable), throwable_backtrace, record);
    JDK_GET(handle_get(throwable), int32_t, throwable_depth) = 0;
}

static void write_record(struct object *throwable, const struct capture *capture)
{
    memcpy(ELEMENTS(words_of(throwable), uint64_t), capture->words.items,
           capture->words.count * sizeof(uint64_t));
    for (int32_t i = 1, mirrors = 0; mirrors < capture->mirror_count; i++) {
        const struct method *method = unpack(capture->words.items[i]).method;
        if (needs_mirror(method))
            heap_store_element(JDK_REF(throwable, throwable_backtrace), ++mirrors,
                               class_mirror(method->holder));
    }
    JDK_GET(throwable, int32_t, throwable_depth) = capture->words.count - 1;
}

/* A deep recursion that wraps its error at each level makes thousands of equal traces of the greatest depth.
 * They share one record, which no one changes. */
static ref_t *newest_full_record(void)
{
    static struct mutex lock;
    static ref_t *slot;
    MUTEX_SCOPE(&lock);
    if (!slot)
        slot = ref_store_add(&vm_weak_roots, NULL);
    return slot;
}

static bool share_record(struct object *throwable, struct object *record, const struct capture *capture)
{
    const struct object *words = words_in(record);
    if (!words || (size_t)words->length != capture->words.count ||
        memcmp(ELEMENTS(words, uint64_t), capture->words.items, capture->words.count * sizeof(uint64_t)) != 0)
        return false;
    JDK_SET_REF(throwable, throwable_backtrace, record);
    JDK_GET(throwable, int32_t, throwable_depth) = capture->words.count - 1;
    return true;
}

void backtrace_fill(struct thread *self, struct handle throwable)
{
    CLEANUP(capture_deinit) struct capture capture = { 0 };
    size_t limit = vm_flags.MaxJavaStackTraceDepth ? vm_flags.MaxJavaStackTraceDepth : INT32_MAX - 3;
    capture_stack(&capture, self, object_class(handle_get(throwable)), limit);
    ref_t *shared = capture.words.count > limit ? newest_full_record() : NULL;
    if (shared && share_record(handle_get(throwable), ref_decode(LOAD_ACQUIRE(*shared)), &capture))
        return;
    allocate_record(self, throwable, capture.words.count - 1, capture.mirror_count);
    if (exception_take(self))
        return;
    write_record(handle_get(throwable), &capture);
    if (shared)
        STORE_RELEASE(*shared, ref_encode(JDK_REF(handle_get(throwable), throwable_backtrace)));
}

void backtrace_reserve(struct thread *self, struct handle throwable)
{
    allocate_record(self, throwable, RESERVED_DEPTH, RESERVED_DEPTH);
}

void backtrace_fill_reserved(struct thread *self, struct object *throwable)
{
    CLEANUP(capture_deinit) struct capture capture = { 0 };
    capture_stack(&capture, self, object_class(throwable), RESERVED_DEPTH);
    write_record(throwable, &capture);
}

struct trace_entry backtrace_entry(const struct object *throwable, int32_t index)
{
    return unpack(ELEMENTS(words_of(throwable), uint64_t)[index + 1]);
}

bool backtrace_hides_top(const struct object *throwable)
{
    const struct object *words = words_of(throwable);
    return words && ELEMENTS(words, uint64_t)[0];
}

static bool set_text(struct thread *self, struct handle object, uint32_t offset, const char *text)
{
    struct object *string = text ? string_intern_utf8(self, utf8_of(text)) : NULL;
    heap_store_ref(handle_get(object), offset, string);
    return !exception_pending(self);
}

static const char *text_of(const struct symbol *symbol)
{
    return symbol ? symbol->text : NULL;
}

bool trace_element_fill(struct thread *self, struct handle element, struct trace_entry entry)
{
    const struct class *holder = entry.method->holder;
    struct object *object = handle_get(element), *mirror = class_mirror(holder);
    struct object *loader = JDK_REF(mirror, class_loader);
    JDK_SET_REF(object, stack_trace_element_class_object, mirror);
    JDK_SET_REF(object, stack_trace_element_loader_name, loader ? JDK_REF(loader, class_loader_name) : NULL);
    JDK_GET(object, int32_t, stack_trace_element_line) = method_line_at(entry.method, entry.bci);
    AUTO_FREE char *name = class_java_name(holder);
    return set_text(self, element, jdk_offsets.stack_trace_element_class_name, name) &&
           set_text(self, element, jdk_offsets.stack_trace_element_method_name, entry.method->name->text) &&
           set_text(self, element, jdk_offsets.stack_trace_element_file_name, text_of(holder->source_file)) &&
           set_text(self, element, jdk_offsets.stack_trace_element_module_name,
                    text_of(holder->module->name)) &&
           set_text(self, element, jdk_offsets.stack_trace_element_module_version,
                    text_of(holder->module->version));
}
