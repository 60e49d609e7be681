#include "agent/readers/hotspot/code.h"

enum { MAX_CODE_HEAPS = 8, FREE_SEGMENT = 0xFF, MAX_SEGMENT_HOPS = 1 << 16, MAX_FRAME_WORDS = 1 << 20 };
enum { MAX_DEBUG_INFO_SIZE = 16 * MIB, MAX_POINTS_WITHOUT_SCOPE = 16, MAX_MAP_ENTRIES = 1 << 16 };
/* HotSpot numbers the two halves of each general register, and counts the stack in 4-byte slots. */
enum { GENERAL_REGISTERS = 16, HALVES = 2, SLOT_SIZE = 4 };

static void add_code_heap(struct hotspot *vm, target_addr header)
{
    target_addr memory = ADDRESS_OF(vm, header, code_memory);
    VECTOR_PUSH(&vm->code_heaps,
                (struct hs_code_heap){
                    .header = header,
                    .low = GET(vm, memory, virtual_low),
                    .limit = GET(vm, memory, virtual_limit),
                    .segment_map = GET(vm, ADDRESS_OF(vm, header, code_segment_map), virtual_low),
                    .segment_shift = GET(vm, header, code_segment_shift) % 32,
                });
}

void hs_code_open(struct hotspot *vm)
{
    target_addr queue = GET_STATIC(vm, interpreter), heaps = GET_STATIC(vm, code_heaps);
    vm->interpreter_start = GET(vm, queue, queue_buffer);
    vm->interpreter_end = vm->interpreter_start + GET(vm, queue, queue_limit);
    vm->call_stub_return = GET_STATIC(vm, call_stub_return);
    if (HAS(vm, only_code_heap))
        add_code_heap(vm, GET_STATIC(vm, only_code_heap));
    for (size_t i = 0; i < MIN(GET(vm, heaps, growable_length), MAX_CODE_HEAPS); i++)
        add_code_heap(vm, hs_word(vm, GET(vm, heaps, growable_data) + i * sizeof(target_addr)));
}

const struct hs_code_heap *hs_code_heap_of(const struct hotspot *vm, target_addr pc)
{
    VECTOR_FOREACH (heap, &vm->code_heaps)
        if (pc >= heap->low && pc < heap->limit)
            return heap;
    return NULL;
}

/* The segment map has a byte for each segment, which says how far to step back towards its block's first. */
static target_addr find_block(struct hotspot *vm, const struct hs_code_heap *heap, target_addr pc)
{
    uint64_t segment = (pc - heap->low) >> heap->segment_shift;
    for (int hops = 0; hops < MAX_SEGMENT_HOPS; hops++) {
        const uint8_t *step = memory_view(vm->memory, heap->segment_map + segment, 1);
        if (!step || *step == FREE_SEGMENT || *step > segment)
            break;
        if (*step == 0)
            return heap->low + (segment << heap->segment_shift);
        segment -= *step;
    }
    return 0;
}

/* Some releases keep an address where others keep an offset from `base`. */
#define GET_PLACE(vm, blob, base, field)                                   \
    ((vm)->layout.field.size == sizeof(target_addr) ? GET(vm, blob, field) \
                                                    : (base) + (int32_t)GET(vm, blob, field))

bool hs_find_blob(struct hotspot *vm, target_addr pc, struct hs_blob *blob)
{
    static const struct {
        const char *name;
        int kind;
    } kinds[] = { { "nmethod", BLOB_COMPILED },
                  { "native nmethod", BLOB_NATIVE_WRAPPER },
                  { "SafepointBlob", BLOB_SAFEPOINT },
                  { "upcall_stub", BLOB_UPCALL } };
    const struct hs_code_heap *heap = hs_code_heap_of(vm, pc);
    target_addr block = heap ? find_block(vm, heap, pc) : 0, address = block + vm->layout.size_of.heap_block;
    char name[sizeof "native nmethod"];
    if (!GET(vm, block, block_used) || pc >= address + GET(vm, address, blob_size) ||
        !memory_string(vm->memory, GET(vm, address, blob_name), name, sizeof name))
        return false;
    uint64_t frame_words = GET(vm, address, blob_frame_words);
    *blob = (struct hs_blob){ address, GET_PLACE(vm, address, address, blob_code), BLOB_STUB,
                              frame_words < MAX_FRAME_WORDS ? frame_words * 8 : 0 };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strncmp(name, kinds[i].name, strlen(kinds[i].name)) == 0)
            blob->kind = kinds[i].kind;
    return pc >= blob->code;
}

bool hs_is_deoptimization_entry(struct hotspot *vm, const struct hs_blob *blob, target_addr pc)
{
    return pc == GET_PLACE(vm, blob->address, blob->address, nmethod_deopt) ||
           pc == GET_PLACE(vm, blob->address, blob->address, nmethod_deopt_handle);
}

/* JDK 25 keeps debug information outside the code cache. */
static target_addr debug_info_base(struct hotspot *vm, const struct hs_blob *blob)
{
    return HAS(vm, nmethod_immutable) ? GET(vm, blob->address, nmethod_immutable) : blob->address;
}

uint32_t hs_find_scope(struct hotspot *vm, const struct hs_blob *blob, target_addr pc, bool *exact)
{
    uint64_t first = GET(vm, blob->address, nmethod_points), end = GET(vm, blob->address, nmethod_points_end);
    uint64_t stride = vm->layout.size_of.point, count = end > first && stride ? (end - first) / stride : 0;
    target_addr points = debug_info_base(vm, blob) + first;
    int64_t offset = (int64_t)(pc - blob->code);
    uint64_t low = 0, high = count;
    while (low < high) {
        uint64_t middle = (low + high) / 2;
        if ((int32_t)GET(vm, points + middle * stride, point_pc) < offset)
            low = middle + 1;
        else
            high = middle;
    }
    for (uint64_t i = low; i < MIN(count, low + MAX_POINTS_WITHOUT_SCOPE); i++) {
        uint32_t scope = GET(vm, points + i * stride, point_scope);
        *exact = (int32_t)GET(vm, points + i * stride, point_pc) == offset;
        if (scope)
            return scope;
    }
    *exact = false;
    return 0;
}

static struct hs_stream debug_stream(struct hotspot *vm, const struct hs_blob *blob, uint32_t offset)
{
    target_addr start = GET_PLACE(vm, blob->address, debug_info_base(vm, blob), nmethod_scopes);
    return (struct hs_stream){ vm, start + offset, start + MAX_DEBUG_INFO_SIZE };
}

static target_addr metadata_table(struct hotspot *vm, const struct hs_blob *blob)
{
    if (HAS(vm, nmethod_metadata))
        return blob->address + GET(vm, blob->address, nmethod_metadata);
    return GET(vm, blob->address, blob_mutable_data) + GET(vm, blob->address, blob_relocation_size);
}

bool hs_read_scope(struct hotspot *vm, const struct hs_blob *blob, uint32_t offset, struct hs_scope *scope)
{
    struct hs_stream in = debug_stream(vm, blob, offset);
    scope->caller = hs_stream_uint(&in);
    uint64_t method = hs_stream_uint(&in); /* counted from 1 */
    scope->bci = (int32_t)(hs_stream_uint(&in) - 1);
    hs_stream_uint(&in); /* locals */
    hs_stream_uint(&in); /* operands */
    scope->monitors = hs_stream_uint(&in);
    scope->method =
        method ? hs_method_at(vm, hs_word(vm, metadata_table(vm, blob) + (method - 1) * 8)) : NULL;
    return !in.failed && scope->method;
}

static struct hs_place in_register(uint64_t number, bool is_narrow)
{
    bool general = number % HALVES == 0 && number / HALVES < GENERAL_REGISTERS;
    return (struct hs_place){ general ? PLACE_REGISTER : PLACE_NOWHERE, is_narrow, number / HALVES };
}

/* A tag, then a location, the index of a constant, or the id of an object that was never allocated. */
static struct hs_place read_reference(struct hotspot *vm, const struct hs_blob *blob, struct hs_stream *in)
{
    enum { TAG_LOCATION = 0, TAG_CONSTANT = 2, TAG_OBJECT_ID = 6 };
    enum { TYPE_MASK = 15, IN_REGISTER = 16, OFFSET_SHIFT = 5 };
    uint32_t tag = hs_stream_uint(in), value = hs_stream_uint(in);
    if (tag == TAG_CONSTANT && value > 0)
        return (struct hs_place){ PLACE_CONSTANT, false,
                                  blob->address + GET(vm, blob->address, nmethod_oops) +
                                      (value - UINT64_C(1)) * 8 };
    in->failed |= tag != TAG_LOCATION && tag != TAG_CONSTANT && tag != TAG_OBJECT_ID;
    bool is_narrow = (value & TYPE_MASK) == vm->layout.location_narrow_oop;
    if (tag != TAG_LOCATION || (!is_narrow && (value & TYPE_MASK) != vm->layout.location_oop))
        return (struct hs_place){ PLACE_NOWHERE };
    if (value & IN_REGISTER)
        return in_register(value >> OFFSET_SHIFT, is_narrow);
    return (struct hs_place){ PLACE_STACK, is_narrow, (uint64_t)(value >> OFFSET_SHIFT) * SLOT_SIZE };
}

size_t hs_read_monitors(struct hotspot *vm, const struct hs_blob *blob, const struct hs_scope *scope,
                        struct hs_monitor *out, size_t capacity)
{
    if (!scope->monitors)
        return 0;
    struct hs_stream in = debug_stream(vm, blob, scope->monitors);
    size_t count = 0, listed = hs_stream_uint(&in);
    for (; count < MIN(listed, capacity); count++) {
        hs_stream_uint(&in); /* where the lock record is */
        out[count].object = read_reference(vm, blob, &in);
        out[count].eliminated = hs_stream_byte(&in);
        if (in.failed)
            break;
    }
    return count;
}

/* JDK 8 points to each map, while later releases pack them behind a list of pairs. Both are ordered by pc. */
static target_addr map_header(struct hotspot *vm, target_addr maps, uint64_t index)
{
    if (vm->layout.size_of.maps)
        return maps + vm->layout.size_of.maps + index * vm->layout.size_of.map_pair;
    return hs_word(vm, GET(vm, maps, maps_pointers) + index * sizeof(target_addr));
}

static struct hs_oop_map open_map(struct hotspot *vm, target_addr maps, uint64_t count, target_addr header)
{
    target_addr map = header, data;
    if (vm->layout.size_of.maps) {
        map = map_header(vm, maps, count) + GET(vm, header, map_pair_offset);
        data = map + vm->layout.size_of.map;
    } else {
        data = GET(vm, map, map_data);
        data = data ? data : GET(vm, GET(vm, map, map_stream), stream_buffer);
    }
    return (struct hs_oop_map){ { vm, data, data + MAX_DEBUG_INFO_SIZE },
                                MIN(GET(vm, map, map_count), MAX_MAP_ENTRIES) };
}

struct hs_oop_map hs_find_oop_map(struct hotspot *vm, const struct hs_blob *blob, target_addr pc)
{
    target_addr maps = GET(vm, blob->address, blob_oop_maps);
    uint64_t count = GET(vm, maps, maps_count), low = 0, high = count;
    while (low < high) {
        uint64_t middle = (low + high) / 2;
        target_addr header = map_header(vm, maps, middle), at = blob->code + GET(vm, header, map_pc);
        if (at == pc)
            return open_map(vm, maps, count, header);
        if (at < pc)
            low = middle + 1;
        else
            high = middle;
    }
    return (struct hs_oop_map){ 0 };
}

/* Stack slots are numbered after all registers. From JDK 21 the exported boundary is a pointer, not a number.
 */
static struct hs_place place_of(struct hotspot *vm, uint64_t number, bool is_narrow)
{
    uint64_t first_slot = GET_STATIC(vm, first_stack_slot);
    if (first_slot > UINT16_MAX)
        first_slot = align_up(vm->layout.register_count, 8);
    if (number < first_slot)
        return in_register(number, is_narrow);
    return (struct hs_place){ PLACE_STACK, is_narrow, (number - first_slot) * SLOT_SIZE };
}

bool hs_oop_map_next(struct hotspot *vm, struct hs_oop_map *map, struct hs_map_entry *entry)
{
    if (map->remaining == 0)
        return false;
    map->remaining--;
    const struct hs_layout *layout = &vm->layout;
    unsigned type_bits = layout->map_type_bits & 15;
    uint32_t value = hs_stream_uint(&map->in), type = value & ((1U << type_bits) - 1);
    *entry = (struct hs_map_entry){ place_of(vm, value >> type_bits, type == layout->map_narrow_oop) };
    if (type == layout->map_oop || type == layout->map_narrow_oop)
        entry->kind = ENTRY_REFERENCE;
    if (type == layout->map_saved_register)
        entry->kind = ENTRY_SAVED_REGISTER;
    if (type == layout->map_saved_register || type == layout->map_derived_oop)
        entry->saved = in_register(hs_stream_uint(&map->in), false);
    return !map->in.failed;
}
