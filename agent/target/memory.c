#include "agent/target/memory_source.h"

#include <string.h>

/* Larger than any Java array. */
#define VIEW_LIMIT (32 * GIB)
/* Small enough to stay in the processor's cache between the kernel's copy and our walk. */
#define WINDOW_SIZE (256 * KIB)

static const uint8_t *own_piece(UNUSED struct memory *memory, target_addr address, size_t *available)
{
    *available = -address;
    return address < TARGET_PAGE_SIZE ? NULL : (const uint8_t *)address;
}

struct memory *memory_open_self(void)
{
    static const struct memory_ops ops = { .piece = own_piece };
    struct memory *memory = NEW(struct memory);
    *memory = (struct memory){ .ops = &ops, .kind = MEMORY_SELF };
    return memory;
}

void memory_close(struct memory *memory)
{
    if (!memory)
        return;
    if (memory->ops->close)
        memory->ops->close(memory);
    VECTOR_DEINIT(&memory->mappings);
    VECTOR_DEINIT(&memory->threads);
    free(memory->joined);
    free(memory);
}

enum memory_kind memory_kind(const struct memory *memory)
{
    return memory->kind;
}

bool memory_is_partial(const struct memory *memory)
{
    return memory->partial;
}

const char *memory_missing_file(const struct memory *memory)
{
    return memory->missing_file;
}

void memory_forget(struct memory *memory)
{
    if (memory->kind != MEMORY_CORE)
        memory->times_forgotten++;
}

uint64_t memory_generation(const struct memory *memory)
{
    return memory->times_forgotten + 1;
}

static size_t copy_pieces(struct memory *memory, target_addr address, uint8_t *out, size_t size)
{
    if (memory->ops->copy && size > 2 * TARGET_PAGE_SIZE)
        return memory->ops->copy(memory, address, out, size);
    size_t done = 0;
    while (done < size) {
        size_t available;
        const uint8_t *piece = memory->ops->piece(memory, address + done, &available);
        if (!piece)
            break;
        available = MIN(available, size - done);
        memcpy(out + done, piece, available);
        done += available;
    }
    return done;
}

bool memory_read(struct memory *memory, target_addr address, void *out, size_t size)
{
    return copy_pieces(memory, address, out, size) == size;
}

/* A torn length must not cost gigabytes, so a large piece is first seen to have an end. */
static bool may_exist(struct memory *memory, target_addr address, size_t size)
{
    size_t available;
    return size <= WINDOW_SIZE ||
           (size <= VIEW_LIMIT && memory->ops->piece(memory, address + size - 1, &available));
}

static bool make_room(uint8_t **buffer, size_t *capacity, size_t size)
{
    if (size <= *capacity)
        return true;
    free(*buffer);
    *buffer = malloc(size);
    *capacity = *buffer ? size : 0;
    return *buffer;
}

const void *memory_view(struct memory *memory, target_addr address, size_t size)
{
    size_t available;
    const uint8_t *piece = memory->ops->piece(memory, address, &available);
    if (LIKELY(!piece || size <= available))
        return piece;
    bool joined = may_exist(memory, address, size) &&
                  make_room(&memory->joined, &memory->joined_capacity, size) &&
                  memory_read(memory, address, memory->joined, size);
    return joined ? memory->joined : NULL;
}

#define DEFINE_LOAD(name, type)                                         \
    type name(struct memory *memory, target_addr address)               \
    {                                                                   \
        type value = 0;                                                 \
        const void *bytes = memory_view(memory, address, sizeof value); \
        if (LIKELY(bytes))                                              \
            memcpy(&value, bytes, sizeof value);                        \
        return value;                                                   \
    }

DEFINE_LOAD(memory_u8, uint8_t)
DEFINE_LOAD(memory_u16, uint16_t)
DEFINE_LOAD(memory_u32, uint32_t)
DEFINE_LOAD(memory_u64, uint64_t)

bool memory_string(struct memory *memory, target_addr address, char *out, size_t capacity)
{
    size_t done = 0;
    while (done < capacity - 1) {
        size_t available;
        const char *piece = (const char *)memory->ops->piece(memory, address + done, &available);
        if (!piece) {
            *out = '\0';
            return false;
        }
        size_t length = strnlen(piece, MIN(available, capacity - 1 - done));
        memcpy(out + done, piece, length);
        done += length;
        if (length < available)
            break;
    }
    out[done] = '\0';
    return true;
}

bool memory_window_move(struct memory *memory, struct memory_window *window, target_addr address, size_t size,
                        target_addr limit)
{
    size_t available = 0;
    window->start = window->end = 0;
    window->bytes = memory->ops->copy ? NULL : memory->ops->piece(memory, address, &available);
    if (!window->bytes || available < size) {
        size_t wanted = MAX(size, MIN(WINDOW_SIZE, limit > address ? limit - address : 0));
        if (!may_exist(memory, address, size) ||
            !make_room(&window->buffer, &window->capacity, MAX(wanted, WINDOW_SIZE)))
            return false;
        window->bytes = window->buffer;
        available = copy_pieces(memory, address, window->buffer, wanted);
        if (available < size)
            return false;
    }
    window->start = address;
    window->end = address + MIN(available, UINT64_MAX - address);
    return true;
}

void memory_window_deinit(struct memory_window *window)
{
    free(window->buffer);
    *window = (struct memory_window){ 0 };
}

const struct memory_mapping *memory_mappings(const struct memory *memory, size_t *count)
{
    *count = memory->mappings.count;
    return memory->mappings.items;
}

int memory_open_mapped_file(struct memory *memory, const struct memory_mapping *mapping, struct error *err)
{
    return memory->ops->open_mapped_file(memory, mapping, err);
}

static int compare_threads(const void *left, const void *right)
{
    const struct os_thread *a = left, *b = right;
    return (a->nid > b->nid) - (a->nid < b->nid);
}

void memory_sort_threads(struct memory *memory)
{
    if (memory->threads.count > 1)
        qsort(memory->threads.items, memory->threads.count, sizeof(struct os_thread), compare_threads);
}

const struct os_thread *memory_threads(const struct memory *memory, size_t *count)
{
    *count = memory->threads.count;
    return memory->threads.items;
}

const struct os_thread *memory_find_thread(const struct memory *memory, pid_t nid)
{
    if (memory->threads.count == 0)
        return NULL;
    return bsearch(&(struct os_thread){ .nid = nid }, memory->threads.items, memory->threads.count,
                   sizeof(struct os_thread), compare_threads);
}

static bool runs_on(const struct os_thread *thread, target_addr stack_base, size_t size)
{
    return thread && thread->has_registers && stack_base - thread->registers.rsp <= size;
}

const struct os_thread *memory_thread_on_stack(const struct memory *memory, pid_t nid, target_addr stack_base,
                                               size_t size)
{
    const struct os_thread *named = memory_find_thread(memory, nid);
    if (runs_on(named, stack_base, size))
        return named;
    for (size_t i = 0; memory->kind == MEMORY_CORE && i < memory->threads.count; i++)
        if (runs_on(&memory->threads.items[i], stack_base, size))
            return &memory->threads.items[i];
    return NULL;
}
