/* Expanding jsr and ret, which class files older than version 51 use for `finally`.
 *
 * A copy of a block belongs to a chain of subroutine calls. Code can leave a subroutine by a jump or an
 * exception, so an edge goes to the outermost call in the chain that can reach its target by itself. */
#include "vm/translate/flow.h"

#include "agent/base/vector.h"

enum { MAX_BLOCKS = 1 << 18, NO_BLOCK = INT32_MAX };

struct call {
    const struct call *caller; /* NULL for the method itself */
    const uint64_t *members;
    uint32_t entry, return_block;
    uint32_t id;
};

struct copy {
    uint32_t original;
    const struct call *call;
};

struct expansion {
    const struct flow *flow;
    struct arena *arena;
    uint64_t **members; /* by entry block */
    struct map copy_index;
    VECTOR(struct copy) copies;
    VECTOR(struct block) blocks;
    uint32_t call_count;
    uint32_t entry_count; /* of the copies' edges and words of locals */
};

static struct instruction last_of(const struct expansion *e, uint32_t block)
{
    return *e->flow->blocks[block].last;
}

/* The blocks that `entry` reaches when it steps over the subroutines that it calls. */
static const uint64_t *members_of(struct expansion *e, uint32_t entry)
{
    if (e->members[entry])
        return e->members[entry];
    uint64_t *members = e->members[entry] = ARENA_ARRAY(e->arena, uint64_t, e->flow->block_count / 64 + 1);
    SCOPED_VECTOR(uint32_t, pending);
    VECTOR_PUSH(&pending, entry);
    while (pending.count > 0) {
        uint32_t index = VECTOR_POP(&pending);
        if (bit_test(members, index))
            continue;
        bit_assign(members, index, true);
        const struct block *block = &e->flow->blocks[index];
        for (uint32_t i = last_of(e, index).opcode == BC_JSR; i < block->successor_count; i++)
            VECTOR_PUSH(&pending, block->successors[i]);
        for (uint32_t i = 0; i < block->handler_count; i++)
            VECTOR_PUSH(&pending, block->handlers[i].block);
    }
    return members;
}

static uint32_t copy_in(struct expansion *e, uint32_t original, const struct call *call)
{
    struct map_entry *entry = map_insert(&e->copy_index, (uint64_t)call->id << 32 | original);
    if (entry->number == 0) {
        VECTOR_PUSH(&e->copies, (struct copy){ original, call });
        entry->number = e->copies.count;
    }
    return entry->number - 1;
}

static uint32_t copy_for_edge(struct expansion *e, uint32_t original, const struct call *call)
{
    const struct call *owner = call;
    for (; call; call = call->caller)
        if (bit_test(call->members, original))
            owner = call;
    return copy_in(e, original, owner);
}

static const struct call *new_call(struct expansion *e, const struct call *caller, uint32_t entry,
                                   uint32_t return_block)
{
    /* Subroutines do not recurse, so an earlier call of this one has been left. */
    for (const struct call *earlier = caller; earlier && earlier->caller; earlier = earlier->caller)
        if (earlier->entry == entry)
            caller = earlier->caller;
    struct call *call = ARENA_NEW(e->arena, struct call);
    *call = (struct call){ caller, members_of(e, entry), entry, return_block, e->call_count++ };
    return call;
}

/* A subroutine begins by storing its return address, and `ret` may leave several at once. */
static const struct call *call_left_by(const struct expansion *e, const struct call *innermost,
                                       uint16_t local)
{
    for (const struct call *call = innermost; call->caller; call = call->caller) {
        struct instruction first = *e->flow->blocks[call->entry].first;
        if (first.opcode == BC_ASTORE && first.index == local)
            return call;
    }
    return innermost;
}

static void link_copy(struct expansion *e, struct copy copy)
{
    struct block block = e->flow->blocks[copy.original];
    struct instruction last = last_of(e, copy.original);
    block.successors =
        arena_copy(e->arena, block.successors, MAX(block.successor_count, 1) * sizeof(uint32_t));
    block.handlers = arena_copy(e->arena, block.handlers, block.handler_count * sizeof *block.handlers);
    if (last.opcode == BC_JSR) {
        uint32_t entry = block.successors[0],
                 next = block.successor_count > 1 ? block.successors[1] : NO_BLOCK;
        block.successors[0] = copy_in(e, entry, new_call(e, copy.call, entry, next));
        block.successor_count = 1;
    } else if (last.opcode == BC_RET) {
        const struct call *left = call_left_by(e, copy.call, last.index);
        if (left->return_block != NO_BLOCK)
            block.successors[block.successor_count++] = copy_for_edge(e, left->return_block, left->caller);
    } else {
        for (uint32_t i = 0; i < block.successor_count; i++)
            block.successors[i] = copy_for_edge(e, block.successors[i], copy.call);
    }
    for (uint32_t i = 0; i < block.handler_count; i++)
        block.handlers[i].block = copy_for_edge(e, block.handlers[i].block, copy.call);
    VECTOR_PUSH(&e->blocks, block);
    e->entry_count += block.successor_count + block.handler_count + e->flow->local_count / 64;
}

bool flow_expand_subroutines(struct flow *flow, struct arena *arena)
{
    struct expansion e = { flow, arena, ARENA_ARRAY(arena, uint64_t *, flow->block_count) };
    copy_in(&e, 0, new_call(&e, NULL, 0, NO_BLOCK));
    while (e.blocks.count < e.copies.count && e.copies.count <= MAX_BLOCKS &&
           e.entry_count <= MAX_TABLE_ENTRIES)
        link_copy(&e, e.copies.items[e.blocks.count]);
    bool complete = e.blocks.count == e.copies.count;
    flow->blocks = arena_copy(arena, e.blocks.items, e.blocks.count * sizeof *flow->blocks);
    flow->block_count = e.blocks.count;
    map_deinit(&e.copy_index);
    VECTOR_DEINIT(&e.copies);
    VECTOR_DEINIT(&e.blocks);
    return complete;
}
