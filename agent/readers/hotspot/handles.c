#include "agent/readers/hotspot/handles.h"

#include "agent/readers/hotspot/oop.h"

enum { HANDLES_PER_BLOCK = 32, MAX_STORAGE_BLOCKS = 1 << 24, STORAGE_WORDS_SEARCHED = 4 };

/* OopStorage exports no fields. It points to an array of blocks, each of which points back to it. */
struct storage_array {
    uint64_t capacity, count, users;
};

struct storage_block {
    uint64_t slots[64];
    uint64_t allocated; /* a bit for each slot */
    target_addr owner;
};

void hs_visit_handle_blocks(struct hotspot *vm, target_addr first, handle_visitor *visit, void *context)
{
    SCOPED_MAP(seen);
    for (target_addr block = first; block && !map_insert(&seen, block)->number++;
         block = GET(vm, block, handle_block_next)) {
        uint64_t count = MIN(GET(vm, block, handle_block_top), HANDLES_PER_BLOCK);
        for (uint64_t i = 0; i < count; i++)
            visit(context,
                  hs_load_root(vm, ADDRESS_OF(vm, block, handle_block_slots) + i * sizeof(object_id)));
        /* Blocks after one with room are kept for later, and hold stale handles. */
        if (count < HANDLES_PER_BLOCK)
            break;
    }
}

static bool read_block(struct hotspot *vm, target_addr storage, target_addr array, uint64_t index,
                       struct storage_block *block)
{
    target_addr address = hs_word(vm, array + sizeof(struct storage_array) + index * sizeof address);
    return memory_read(vm->memory, address, block, sizeof *block) && block->owner == storage;
}

bool hs_visit_storage(struct hotspot *vm, target_addr storage, handle_visitor *visit, void *context)
{
    for (uint64_t word = 0; storage && word < STORAGE_WORDS_SEARCHED; word++) {
        target_addr address = hs_word(vm, storage + word * sizeof address);
        struct storage_array array;
        struct storage_block block;
        if (!memory_read(vm->memory, address, &array, sizeof array) ||
            array.count > MIN(array.capacity, MAX_STORAGE_BLOCKS) ||
            !read_block(vm, storage, address, 0, &block))
            continue;
        for (uint64_t i = 0; i < array.count && read_block(vm, storage, address, i, &block); i++)
            for (uint64_t bits = block.allocated; bits; bits &= bits - 1)
                visit(context, hs_resolve(vm, block.slots[__builtin_ctzll(bits)]));
        return true;
    }
    return false;
}
