/* Register code: the form in which methods run. ops.def lists the instructions.
 *
 * An instruction begins with the address of its handler. Every result goes to its register and also stays in
 * the accumulator, a machine register, and each instruction has a variant for each source that it can take
 * from there. An instruction and its variant together are a form. A run of forms may have one fused handler,
 * which only the first of them points to, so that a jump into the run still works. */
#pragma once

#include "vm/model/thread.h"
#include "vm/translate/operations.h"

struct op;

/* With this convention the arguments stay in r12 to r15, which C functions preserve. */
#define HANDLER_ABI __attribute__((preserve_none))
typedef HANDLER_ABI uint64_t handler_fn(const struct op *ip, union value *frame, struct thread *self,
                                        uint64_t accumulator);

struct op {
    handler_fn *handler;
    uint16_t a, b;
    union {
        int32_t x;
        struct {
            uint16_t c, d;
        };
    };
    union word {
        uint64_t bits;
        void *pointer;
    } words[];
};

struct switch_table {
    uint32_t count;
    int32_t low;       /* TABLE_SWITCH's first key */
    int32_t entries[]; /* distances; for LOOKUP_SWITCH they follow the keys */
};

enum { VOLATILE_KIND_SHIFT = 24, MAX_DIRECT_ARGUMENTS = 4 };

enum op_flag {
    OP_THROWS = 1,             /* needs a site */
    OP_BRANCH = 2 | OP_THROWS, /* x is a distance; a backward one polls */
    OP_STOPS = 4 | OP_THROWS,  /* may go on after a safepoint, so it spoils the accumulator */
    OP_CALLS = 8 | OP_STOPS,
    OP_LISTS = 16, /* a list of registers follows */
    OP_ENDS = 32,  /* never goes on to the next instruction */
};

enum op_registers {
    WRITES_A = 1,
    READS_A = 2,
    READS_B = 4,
    READS_C = 8,
    REGISTERS__ = 0,
    REGISTERS_A_ = WRITES_A,
    REGISTERS_A_B = WRITES_A | READS_B,
    REGISTERS_A_BC = WRITES_A | READS_B | READS_C,
    REGISTERS__B = READS_B,
    REGISTERS__BA = READS_B | READS_A,
    REGISTERS__BCA = READS_B | READS_C | READS_A,
};

enum opcode {
#define OP(name, registers, words, flags) OP_##name,
#include "vm/translate/ops.def"
#undef OP
    OPCODE_COUNT
};

/* Which source comes from the accumulator. */
enum variant { VARIANT_N, VARIANT_A, VARIANT_B, VARIANT_C, VARIANT_COUNT };

#define FORM(opcode, variant) ((opcode) * VARIANT_COUNT + (variant))

struct op_info {
    uint8_t registers, words, flags;
};

extern const struct op_info op_infos[OPCODE_COUNT];

const char *op_name(enum opcode opcode);

static inline bool op_has(enum opcode opcode, enum op_flag flag)
{
    return (op_infos[opcode].flags & flag) == flag;
}

enum { MAX_FUSED = 6 };

struct fusion {
    handler_fn *handler;
    uint16_t length, forms[MAX_FUSED];
};

/* The interpreter's handlers, which it hands over at boot. */
struct handler_table {
    handler_fn *const *by_form;
    const struct fusion *fusions;
    size_t fusion_count;
};

extern struct handler_table handlers;

static inline handler_fn *op_handler(enum opcode opcode)
{
    return handlers.by_form[FORM(opcode, VARIANT_N)];
}

/* The instruction that loads or stores a field, with its `x`. */
struct field_access {
    enum opcode opcode;
    int32_t x;
};

struct field_access op_for_field(const struct field *field, bool store);
/* The member of a LOAD_WIDTHS family, given its first, that reads a value of `kind`. */
enum opcode op_for_load(enum opcode first, char kind);
/* The branch that is taken when this one is not, or OPCODE_COUNT. */
enum opcode op_negation(enum opcode opcode);

static inline bool op_is_commutative(enum opcode opcode)
{
    return opcode == OP_ADD || opcode == OP_MUL || opcode == OP_AND || opcode == OP_OR || opcode == OP_XOR ||
           opcode == OP_MIN_INT || opcode == OP_MAX_INT;
}

/* NEW's `b`. It is 0 for an object too large to say, which then takes the slow path. */
static inline uint16_t new_size_operand(const struct class *class)
{
    uint32_t words = class->instance_size / OBJECT_ALIGNMENT;
    return words <= UINT16_MAX ? words : 0;
}
