#include "agent/readers/hotspot/z.h"

#include <stdio.h>

enum { GRANULE_SHIFT = 21, MAX_TABLES = 2, MAX_PARTITIONS = 1024, PARTITION_STRIDE = 4096 };
/* In the generational form, one of four bits says in which round of moving a reference was last right. */
enum {
    REMAP_SHIFT = 12,
    REMAP_BITS = 15,
    YOUNG_ROUND = 1,
    OLD_ROUND = 2,
    REMEMBERED_BITS = 0x30,
    COLOUR_BITS = 16
};
/* A forwarding entry is a flag, the new offset in the heap, and the object's old index in its page. */
enum { ENTRY_OFFSET_BITS = 45, ENTRY_INDEX_SHIFT = 46 };

struct hs_z {
    char prefix; /* JDK 21 has both forms, and renames the first from Z to X */
    bool generational;
    target_addr heap, bad_mask, good_mask, page_map;
    uint64_t offset_mask;
    /* For each granule of the heap, its page's forwarding table. The old generation's comes first. */
    target_addr tables[MAX_TABLES];
    size_t table_count, granules;
    struct hs_field page_range, alignment_shift, entry_count;
    uint64_t forwarding_size;
};

/* "Z" in a name stands for the prefix. */
static const char *spell(const struct hs_z *z, const char *name, char out[static 128])
{
    snprintf(out, 128, "%s", name);
    for (char *at = out; (at = strchr(at, 'Z')); at++)
        *at = z->prefix;
    return out;
}

static struct hs_field field(struct hotspot *vm, const char *name)
{
    char spelled[128];
    return hs_tables_field(&vm->tables, spell(vm->z, name, spelled));
}

static uint64_t type_size(struct hotspot *vm, const char *name)
{
    char spelled[128];
    return hs_tables_type_size(&vm->tables, spell(vm->z, name, spelled));
}

static uint64_t load(struct hotspot *vm, target_addr base, const char *name)
{
    struct hs_field found = field(vm, name);
    return hs_field_load(vm->memory, &found, base);
}

/* The generational form does not export its forwarding tables. Each is a length and a pointer to
 * mapped pages, and after the page table nothing else in the heap's record has that shape. */
static void find_forwarding_tables(struct hotspot *vm)
{
    struct hs_z *z = vm->z;
    target_addr pages = z->heap + field(vm, "ZHeap::_page_table").place,
                end = z->heap + type_size(vm, "ZHeap");
    for (target_addr at = pages + 16; at < end && at < z->heap + MIB && z->table_count < MAX_TABLES;
         at += 8) {
        uint64_t length = hs_word(vm, at);
        target_addr slots = hs_word(vm, at + 8);
        if (length > 0 && length <= hs_word(vm, pages) && slots % 4096 == 0 &&
            memory_view(vm->memory, slots + length * 8 - 1, 1)) {
            z->tables[z->table_count++] = slots;
            z->granules = length;
        }
    }
}

void hs_z_open(struct hotspot *vm, const struct model_flags *flags)
{
    struct hs_z *z = vm->z = ARENA_NEW(&vm->arena, struct hs_z);
    bool first_form_renamed =
        hs_tables_type_size(&vm->tables, "XHeap") && !model_flags_enabled(flags, "ZGenerational");
    z->prefix = first_form_renamed ? 'X' : 'Z';
    z->heap = GET_STATIC(vm, heap) + field(vm, "ZCollectedHeap::_heap").place;
    target_addr globals = load(vm, 0, "ZGlobalsForVMStructs::_instance_p");
    z->good_mask = load(vm, globals, "ZGlobalsForVMStructs::_ZPointerLoadGoodMask");
    z->generational = z->good_mask;
    z->bad_mask = load(vm, globals, "ZGlobalsForVMStructs::_ZAddressBadMask");
    z->offset_mask = hs_word(vm, load(vm, globals, "ZGlobalsForVMStructs::_ZAddressOffsetMask"));
    z->page_range = field(vm, "ZForwarding::_virtual");
    z->alignment_shift = field(vm, "ZForwarding::_object_alignment_shift");
    z->entry_count = field(vm, "ZForwarding::_entries");
    z->forwarding_size = type_size(vm, "ZForwarding");
    if (z->forwarding_size) {
        find_forwarding_tables(vm);
    } else {
        z->offset_mask = (UINT64_C(1) << hs_tables_constant(&vm->tables, "ZAddressOffsetBits", 42) % 64) - 1;
        z->page_map =
            load(vm, z->heap + field(vm, "ZHeap::_pagetable").place, "ZAddressRangeMapForPageTable::_map");
    }
}

/* Thomas Wang's 32-bit mix, which places an index in a forwarding table. */
static uint32_t mix(uint32_t key)
{
    key = ~key + (key << 15);
    key ^= key >> 12;
    key *= 5;
    key ^= key >> 4;
    key *= 2057;
    return key ^ key >> 16;
}

static target_addr forwarding_of(struct hotspot *vm, size_t table, uint64_t address)
{
    const struct hs_z *z = vm->z;
    uint64_t granule = (address & z->offset_mask) >> GRANULE_SHIFT;
    return table < z->table_count && granule < z->granules ? hs_word(vm, z->tables[table] + granule * 8) : 0;
}

static uint64_t follow(struct hotspot *vm, target_addr forwarding, uint64_t address)
{
    const struct hs_z *z = vm->z;
    uint64_t page = hs_field_load(vm->memory, &z->page_range, forwarding);
    uint64_t index = ((address & z->offset_mask) - page) >>
                     hs_field_load(vm->memory, &z->alignment_shift, forwarding) % 64;
    uint64_t count = hs_field_load(vm->memory, &z->entry_count, forwarding);
    for (uint64_t probe = 0; probe < MIN(count, 4096); probe++) {
        uint64_t entry =
            hs_word(vm, forwarding + z->forwarding_size + ((mix(index) + probe) & (count - 1)) * 8);
        if (!(entry & 1))
            break;
        if (entry >> ENTRY_INDEX_SHIFT == index)
            return (address & ~z->offset_mask) | (entry >> 1 & ((UINT64_C(1) << ENTRY_OFFSET_BITS) - 1));
    }
    return address; /* not moved yet */
}

static object_id resolve_generational(struct hotspot *vm, uint64_t reference)
{
    /* Stacks hold plain addresses, which are too small to have a colour below them. */
    if (reference >> 48 == 0)
        return reference >> COLOUR_BITS ? reference : 0;
    unsigned round = __builtin_ctz((reference >> REMAP_SHIFT & REMAP_BITS) | 16);
    unsigned current = __builtin_ctz((hs_word(vm, vm->z->good_mask) >> REMAP_SHIFT & REMAP_BITS) | 16);
    uint64_t address = reference >> (REMAP_SHIFT + 1 + round);
    if (round != current && vm->z->table_count < MAX_TABLES)
        return 0;
    /* A reference that has missed both rounds and has both remembered bits is known to be to an old object.
     */
    bool is_old =
        (round ^ current) == (YOUNG_ROUND | OLD_ROUND) && (reference & REMEMBERED_BITS) == REMEMBERED_BITS;
    target_addr forwarding = (round ^ current) & YOUNG_ROUND && !is_old ? forwarding_of(vm, 1, address) : 0;
    if (!forwarding && (round ^ current) & OLD_ROUND)
        forwarding = forwarding_of(vm, 0, address);
    return forwarding ? follow(vm, forwarding, address) : address;
}

/* The heap is mapped once for each colour, so any one colour serves to read it and to compare addresses. */
static object_id resolve_single(struct hotspot *vm, uint64_t reference)
{
    const struct hs_z *z = vm->z;
    uint64_t address = (reference & z->offset_mask) | (z->offset_mask + 1) << 2;
    if (!(reference & hs_word(vm, z->bad_mask)))
        return address;
    /* JDK 11 only flags, in its page table, the pages that objects have left. */
    if (z->page_map)
        return hs_word(vm, z->page_map + ((address & z->offset_mask) >> GRANULE_SHIFT) * 8) & 1 ? 0 : address;
    target_addr forwarding = forwarding_of(vm, 0, address);
    return forwarding ? follow(vm, forwarding, address) : address;
}

object_id hs_z_resolve(struct hotspot *vm, uint64_t reference)
{
    if (!reference)
        return 0;
    return vm->z->generational ? resolve_generational(vm, reference) : resolve_single(vm, reference);
}

struct model_space hs_z_usage(struct hotspot *vm)
{
    target_addr allocator = vm->z->heap + field(vm, "ZHeap::_page_allocator").place;
    target_addr physical = allocator + field(vm, "ZPageAllocator::_physical").place;
    struct model_space space = model_space_of(load(vm, allocator, "ZPageAllocator::_used"),
                                              load(vm, allocator, "ZPageAllocator::_capacity") +
                                                  load(vm, physical, "ZPhysicalMemoryManager::_capacity"));
    space.max_capacity = load(vm, allocator, "ZPageAllocator::_max_capacity") +
                         load(vm, physical, "ZPhysicalMemoryManager::_max_capacity");
    /* JDK 25 counts by NUMA node. */
    target_addr partition = load(vm, allocator, "ZPageAllocator::_partitions");
    for (uint64_t i = MIN(load(vm, 0, "ZNUMA::_count"), MAX_PARTITIONS); i > 0;
         i--, partition += PARTITION_STRIDE) {
        space.used += load(vm, partition, "ZPartition::_used");
        space.capacity += load(vm, partition, "ZPartition::_capacity");
    }
    return space;
}
