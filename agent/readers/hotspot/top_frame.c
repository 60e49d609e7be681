/* Finds the frames of a thread that was stopped at an arbitrary instruction.
 *
 * In compiled code, the instructions around the pc tell how much of the frame exists. Elsewhere (stubs, leaf
 * calls into C, the interpreter's method entries) likely return addresses are tried in turn. A guess counts
 * only if every frame above it is at a recorded call, all the way to the thread's first. */
#include "agent/readers/hotspot/frames.h"

#include <sys/ucontext.h>

enum {
    MAX_SCANNED_WORDS = 1024,
    MAX_C_FRAMES = 32,
    MAX_POLL_INSTRUCTIONS = 5,
    CODE_BEFORE = 40,
    CODE_AFTER = 48
};
enum { MAX_HANDLER_STACK = 128 * KIB, USER_CODE_SEGMENT = 0x33 };
enum { PUSH_FP = 0x55, POP_FP = 0x5D, RETURN = 0xC3, CALL = 0xE8 };

struct instruction {
    const char *prefix;
    uint8_t length;
};

static const struct instruction *match(const uint8_t *code, const struct instruction *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (memcmp(code, list[i].prefix, strlen(list[i].prefix)) == 0)
            return &list[i];
    return NULL;
}

/* Whether only the safepoint poll stands between here and the return. */
static bool is_about_to_return(const uint8_t *code)
{
    static const struct instruction poll[] = {
        { "\x85\x05", 6 },                        /* test [rip + page], eax */
        { "\x49\xBA", 10 },                       /* mov r10, page */
        { "\x4D\x8B\x97", 7 },                    /* mov r10, [r15 + page] */
        { "\x41\x85\x02", 3 },                    /* test [r10], eax */
        { "\x49\x3B\xA7", 7 },                    /* cmp rsp, [r15 + word] */
        { "\x49\x3B\x67", 4 }, { "\x0F\x87", 6 }, /* ja */
    };
    const struct instruction *next;
    for (int i = 0; i < MAX_POLL_INSTRUCTIONS - 1 && (next = match(code, poll, COUNT_OF(poll))); i++)
        code += next->length;
    return *code == RETURN;
}

/* How many bytes of the frame lie below its return address. */
static uint64_t built_size(struct hotspot *vm, const struct hs_blob *blob, target_addr pc, bool *fp_is_saved)
{
    static const struct instruction reserve[] = { { "\x48\x83\xEC" }, { "\x48\x81\xEC" } }; /* sub rsp, n */
    static const struct instruction copy_sp[] = { { "\x48\x8B\xEC" }, { "\x48\x89\xE5" } }; /* mov rbp, rsp */
    static const struct instruction store_fp[] = { { "\x48\x89\x6C\x24" }, { "\x48\x89\xAC\x24" } };
    uint8_t window[CODE_BEFORE + CODE_AFTER] = { 0 };
    memory_read(vm->memory, pc - CODE_BEFORE, window, sizeof window);
    const uint8_t *code = window + CODE_BEFORE;
    *fp_is_saved = true;
    if (*code == POP_FP)
        return 8;
    if (pc < blob->code + GET(vm, blob->address, blob_frame_complete)) {
        bool reserving = match(code, reserve, COUNT_OF(reserve));
        if (match(code, copy_sp, COUNT_OF(copy_sp)) ||
            (reserving && (code[-1] == PUSH_FP || match(code - 3, copy_sp, COUNT_OF(copy_sp)))))
            return 8;
        /* An entry barrier may follow, before the frame counts as complete. */
        bool reserved = false;
        for (size_t back = 4; back <= MIN(CODE_BEFORE, pc - blob->code); back++)
            reserved |= match(code - back, reserve, COUNT_OF(reserve)) != NULL;
        *fp_is_saved = reserved && !match(code, store_fp, COUNT_OF(store_fp));
        return reserved ? blob->frame_size - 8 : 0;
    }
    *fp_is_saved = !is_about_to_return(code);
    return *fp_is_saved ? blob->frame_size - 8 : 0;
}

static bool try_from(const struct hs_stack *stack, struct hs_position start, bool lenient,
                     struct hs_frames *frames)
{
    size_t kept = frames->count;
    if (hs_walk_from(stack, start, lenient, frames))
        return true;
    frames->count = kept;
    return false;
}

static bool follows_a_call(struct hotspot *vm, target_addr pc)
{
    const uint8_t *code = memory_view(vm->memory, pc - 5, 5);
    return code && (code[0] == CALL || (code[3] == 0xFF && (code[4] & 0xF8) == 0xD0));
}

/* Supposes that `slot` holds a return address into Java code. */
static bool try_return_slot(const struct hs_stack *stack, target_addr slot, target_addr fp,
                            struct hs_frames *frames)
{
    struct hotspot *vm = stack->vm;
    struct hs_position caller = { slot + 8, fp, hs_stack_word(stack, slot) };
    if (!hs_code_heap_of(vm, caller.pc))
        return false;
    struct hs_frame frame;
    bool is_leaf_call = !hs_is_interpreter(vm, caller.pc) && follows_a_call(vm, caller.pc);
    /* A stub of no stated size would lead on through an fp that may be any older frame's. */
    if (!hs_decode_frame(stack, caller, is_leaf_call, &frame) ||
        (frame.kind == FRAME_STUB && !frame.blob.frame_size))
        return false;
    return try_from(stack, caller, is_leaf_call, frames);
}

static bool try_frame_pointers(const struct hs_stack *stack, struct hs_frames *frames)
{
    target_addr fp = stack->registers.rbp, below = stack->registers.rsp;
    for (int i = 0; i < MAX_C_FRAMES && fp >= below && fp < stack->high; i++) {
        target_addr saved = hs_stack_word(stack, fp);
        /* Compiled code may leave an outer interpreted frame's fp in the register, which proves nothing. */
        if (hs_method_at(stack->vm, hs_frame_slot(stack, fp, SLOT_METHOD)))
            return false;
        if (try_return_slot(stack, fp + 8, saved, frames))
            return true;
        below = fp + 16;
        fp = saved;
    }
    return false;
}

static bool try_scanning(const struct hs_stack *stack, struct hs_frames *frames)
{
    for (target_addr i = 0, slot = stack->registers.rsp; i < MAX_SCANNED_WORDS && slot < stack->high;
         i++, slot += 8)
        if (try_return_slot(stack, slot, hs_stack_word(stack, slot - 8), frames) ||
            try_return_slot(stack, slot, stack->registers.rbp, frames))
            return true;
    return false;
}

/* The kernel saves the interrupted registers on the stack, with the code segment's number right after them.
 * This is where a thread is when compiled code has crashed the JVM. */
static bool try_signal_context(const struct hs_stack *stack, struct hs_frames *frames)
{
    target_addr end = MIN(stack->high, stack->registers.rsp + MAX_HANDLER_STACK);
    for (target_addr context = stack->registers.rsp; context < end; context += 8) {
        target_addr sp = hs_frame_slot(stack, context, REG_RSP), pc = hs_frame_slot(stack, context, REG_RIP);
        if ((uint16_t)hs_frame_slot(stack, context, REG_CSGSFS) != USER_CODE_SEGMENT || sp <= context ||
            sp >= stack->high || !hs_code_heap_of(stack->vm, pc))
            continue;
        struct hs_stack interrupted = *stack;
        interrupted.registers = (struct user_regs_struct){ .rsp = sp,
                                                           .rip = pc,
                                                           .rbp = hs_frame_slot(stack, context, REG_RBP),
                                                           .r13 = hs_frame_slot(stack, context, REG_R13) };
        hs_walk_running(&interrupted, frames);
        return !frames->gap;
    }
    return false;
}

static bool walk_from_compiled(const struct hs_stack *stack, const struct hs_frame *top,
                               struct hs_frames *frames)
{
    bool fp_is_saved;
    uint64_t built = built_size(stack->vm, &top->blob, top->at.pc, &fp_is_saved);
    target_addr slot = top->at.sp + built;
    VECTOR_PUSH(frames, *top);
    if (built + 8 != top->blob.frame_size || !fp_is_saved) {
        VECTOR_LAST(frames).scope = 0;
        VECTOR_LAST(frames).exact = false;
    }
    struct hs_position caller = { slot + 8, fp_is_saved ? hs_stack_word(stack, slot - 8) : top->at.fp,
                                  hs_stack_word(stack, slot) };
    if (try_from(stack, caller, false, frames))
        return true;
    /* Some inline sequences push a few registers. */
    VECTOR_LAST(frames).exact = false;
    for (int pushed = 1; pushed <= REGISTER_COUNT; pushed++) {
        slot = top->at.sp + top->blob.frame_size - 8 + pushed * UINT64_C(8);
        if (try_from(
                stack,
                (struct hs_position){ slot + 8, hs_stack_word(stack, slot - 8), hs_stack_word(stack, slot) },
                false, frames))
            return true;
    }
    return false;
}

void hs_walk_running(const struct hs_stack *stack, struct hs_frames *frames)
{
    struct hs_position at = { stack->registers.rsp, stack->registers.rbp, stack->registers.rip };
    struct hs_frame top;
    bool decoded = hs_decode_frame(stack, at, true, &top), complete = false;
    frames->count = 0;
    if (decoded && top.kind == FRAME_COMPILED)
        complete = walk_from_compiled(stack, &top, frames);
    /* A frame that has noted its sp is making a call, so the pc is in the entry of its callee. */
    bool is_calling = decoded && top.kind == FRAME_INTERPRETED && hs_frame_slot(stack, at.fp, SLOT_LAST_SP);
    if (decoded && top.kind == FRAME_INTERPRETED && !is_calling)
        complete = try_from(stack, at, true, frames);
    bool may_have_fp = !hs_is_interpreter(stack->vm, at.pc) && frames->count == 0;
    complete = complete || try_return_slot(stack, at.sp, at.fp, frames) ||
               (may_have_fp && try_frame_pointers(stack, frames));
    complete = complete || (!hs_code_heap_of(stack->vm, at.pc) && try_signal_context(stack, frames));
    /* The interpreter holds the return address in a register while it makes room for a callee's locals. */
    if (!complete && is_calling && hs_frame_pointer_slot(stack, at.fp, SLOT_LAST_SP) - at.sp < 64)
        complete = try_from(stack, at, false, frames);
    complete = complete || try_scanning(stack, frames);
    frames->gap = complete ? NULL : "the thread was caught between two frames";
}
