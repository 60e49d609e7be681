/* Finds G1's bitmap of live objects, which the tables do not export, by its shape. The marker keeps two
 * bitmaps and then two pointers to them, of which the first is to the finished one. */
#include "agent/readers/hotspot/heap.h"

enum { MARKER_WORDS_SEARCHED = 256, BITMAP_WORDS_SEARCHED = 8, MAX_RECORD_SIZE = 4096 };

/* A bitmap's record has the heap's start and size in words, a shift, and soon after the bits and their
 * number. */
static bool read_bitmap(struct hotspot *vm, target_addr record, const struct hs_extents *extents,
                        struct hs_liveness *out)
{
    target_addr start = extents->items[0].region.start;
    uint64_t words = (VECTOR_LAST(extents).region.end - start) / 8;
    if (hs_word(vm, record) != start || hs_word(vm, record + 8) != words)
        return false;
    uint32_t shift = memory_u32(vm->memory, record + 16);
    for (target_addr at = record + 24; shift <= 8 && at < record + BITMAP_WORDS_SEARCHED * UINT64_C(8);
         at += 8) {
        if (hs_word(vm, at + 8) == words >> shift) {
            *out = (struct hs_liveness){ hs_word(vm, at), start, shift + 3 };
            return true;
        }
    }
    return false;
}

static bool find_in_marker(struct hotspot *vm, target_addr marker, const struct hs_extents *extents,
                           struct hs_liveness *out)
{
    if (!memory_view(vm->memory, marker, 8))
        return false;
    /* From the end, because the second bitmap closes with a pointer to itself. */
    for (target_addr at = marker + MARKER_WORDS_SEARCHED * UINT64_C(8); at > marker; at -= 8) {
        target_addr finished = hs_word(vm, at), next = hs_word(vm, at + 8);
        /* Both lie in the marker itself, before the pointers. */
        if (finished != next && finished - marker < at - marker && next - marker < at - marker)
            for (uint64_t vtable = 0; vtable <= 8; vtable += 8)
                if (read_bitmap(vm, next + vtable, extents, out) &&
                    read_bitmap(vm, finished + vtable, extents, out))
                    return true;
    }
    return false;
}

static bool points_into_regions(struct hotspot *vm, const struct hs_extents *extents, uint64_t offset)
{
    VECTOR_FOREACH (extent, extents) {
        target_addr value =
            extent->form == EXTENT_PACKED ? hs_word(vm, extent->record + offset) : extent->region.start;
        if (value < extent->region.start || value > extent->region.end)
            return false;
    }
    return true;
}

/* After its type, a region's record has two adjacent fields that point into the region: how far the last
 * marking reached, and how far the next will. */
static uint32_t find_marked_top(struct hotspot *vm, const struct hs_extents *extents)
{
    uint64_t first = align_up(HAS(vm, g1_type) ? vm->layout.g1_type.place : vm->layout.size_of.g1_space, 8);
    for (uint64_t offset = first; offset < MIN(vm->layout.size_of.g1_region, MAX_RECORD_SIZE); offset += 8)
        if (points_into_regions(vm, extents, offset) && points_into_regions(vm, extents, offset + 8))
            return offset;
    return 0;
}

struct hs_liveness hs_find_liveness(struct hotspot *vm, const struct hs_extents *extents)
{
    struct hs_liveness liveness = { 0 };
    if (vm->collector != MODEL_COLLECTOR_G1 || !vm->release->gc_leaves_dead)
        return liveness;
    target_addr heap = GET_STATIC(vm, heap);
    for (uint64_t offset = 0; offset < MIN(vm->layout.size_of.g1_heap, MAX_RECORD_SIZE); offset += 8) {
        if (find_in_marker(vm, hs_word(vm, heap + offset), extents, &liveness)) {
            liveness.marked_top_at = find_marked_top(vm, extents);
            break;
        }
    }
    return liveness;
}
