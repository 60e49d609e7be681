/* The Java Virtual Machine's instruction set (JVMS chapter 6). */
#pragma once

#include "agent/format/classfile.h"

/* What follows an opcode, with the length of the whole instruction; 0 when that varies. */
#define OPERAND_FORMS(X)                                              \
    X(NONE, 1)                                                        \
    X(BYTE, 2)       /* a signed byte */                              \
    X(SHORT, 3)      /* a signed short */                             \
    X(LOCAL, 2)      /* a local variable */                           \
    X(IINC, 3)       /* a local variable and a signed byte */         \
    X(POOL8, 2)      /* a constant pool index of one byte */          \
    X(POOL, 3)       /* a constant pool index */                      \
    X(POOL_COUNT, 5) /* an index, a count and a zero; or two zeros */ \
    X(POOL_RANK, 4)  /* an index and a number of dimensions */        \
    X(ARRAY_TYPE, 2) /* a primitive type: see bytecode_array_kind */  \
    X(BRANCH, 3)     /* a signed 16-bit offset */                     \
    X(BRANCH32, 5)   /* a signed 32-bit offset */                     \
    X(SWITCH, 0)     /* see bytecode_switch */                        \
    X(WIDE, 0)       /* a LOCAL or IINC instruction with 16-bit operands */

/* X(NAME, mnemonic, form, effect), in the order of the opcodes. The effect on the operand stack reads
 * "popped>pushed", with the top last, in I, J, F, D and A for a reference. It is empty where the constant
 * pool or the stack's own content decides. */
/* clang-format off */
#define BYTECODES(X) \
    X(NOP, nop, NONE, ">") \
    X(ACONST_NULL, aconst_null, NONE, ">A") \
    X(ICONST_M1, iconst_m1, NONE, ">I") \
    X(ICONST_0, iconst_0, NONE, ">I") \
    X(ICONST_1, iconst_1, NONE, ">I") \
    X(ICONST_2, iconst_2, NONE, ">I") \
    X(ICONST_3, iconst_3, NONE, ">I") \
    X(ICONST_4, iconst_4, NONE, ">I") \
    X(ICONST_5, iconst_5, NONE, ">I") \
    X(LCONST_0, lconst_0, NONE, ">J") \
    X(LCONST_1, lconst_1, NONE, ">J") \
    X(FCONST_0, fconst_0, NONE, ">F") \
    X(FCONST_1, fconst_1, NONE, ">F") \
    X(FCONST_2, fconst_2, NONE, ">F") \
    X(DCONST_0, dconst_0, NONE, ">D") \
    X(DCONST_1, dconst_1, NONE, ">D") \
    X(BIPUSH, bipush, BYTE, ">I") \
    X(SIPUSH, sipush, SHORT, ">I") \
    X(LDC, ldc, POOL8, "") \
    X(LDC_W, ldc_w, POOL, "") \
    X(LDC2_W, ldc2_w, POOL, "") \
    X(ILOAD, iload, LOCAL, ">I") \
    X(LLOAD, lload, LOCAL, ">J") \
    X(FLOAD, fload, LOCAL, ">F") \
    X(DLOAD, dload, LOCAL, ">D") \
    X(ALOAD, aload, LOCAL, ">A") \
    X(ILOAD_0, iload_0, NONE, ">I") \
    X(ILOAD_1, iload_1, NONE, ">I") \
    X(ILOAD_2, iload_2, NONE, ">I") \
    X(ILOAD_3, iload_3, NONE, ">I") \
    X(LLOAD_0, lload_0, NONE, ">J") \
    X(LLOAD_1, lload_1, NONE, ">J") \
    X(LLOAD_2, lload_2, NONE, ">J") \
    X(LLOAD_3, lload_3, NONE, ">J") \
    X(FLOAD_0, fload_0, NONE, ">F") \
    X(FLOAD_1, fload_1, NONE, ">F") \
    X(FLOAD_2, fload_2, NONE, ">F") \
    X(FLOAD_3, fload_3, NONE, ">F") \
    X(DLOAD_0, dload_0, NONE, ">D") \
    X(DLOAD_1, dload_1, NONE, ">D") \
    X(DLOAD_2, dload_2, NONE, ">D") \
    X(DLOAD_3, dload_3, NONE, ">D") \
    X(ALOAD_0, aload_0, NONE, ">A") \
    X(ALOAD_1, aload_1, NONE, ">A") \
    X(ALOAD_2, aload_2, NONE, ">A") \
    X(ALOAD_3, aload_3, NONE, ">A") \
    X(IALOAD, iaload, NONE, "AI>I") \
    X(LALOAD, laload, NONE, "AI>J") \
    X(FALOAD, faload, NONE, "AI>F") \
    X(DALOAD, daload, NONE, "AI>D") \
    X(AALOAD, aaload, NONE, "AI>A") \
    X(BALOAD, baload, NONE, "AI>I") \
    X(CALOAD, caload, NONE, "AI>I") \
    X(SALOAD, saload, NONE, "AI>I") \
    X(ISTORE, istore, LOCAL, "I>") \
    X(LSTORE, lstore, LOCAL, "J>") \
    X(FSTORE, fstore, LOCAL, "F>") \
    X(DSTORE, dstore, LOCAL, "D>") \
    X(ASTORE, astore, LOCAL, "A>") \
    X(ISTORE_0, istore_0, NONE, "I>") \
    X(ISTORE_1, istore_1, NONE, "I>") \
    X(ISTORE_2, istore_2, NONE, "I>") \
    X(ISTORE_3, istore_3, NONE, "I>") \
    X(LSTORE_0, lstore_0, NONE, "J>") \
    X(LSTORE_1, lstore_1, NONE, "J>") \
    X(LSTORE_2, lstore_2, NONE, "J>") \
    X(LSTORE_3, lstore_3, NONE, "J>") \
    X(FSTORE_0, fstore_0, NONE, "F>") \
    X(FSTORE_1, fstore_1, NONE, "F>") \
    X(FSTORE_2, fstore_2, NONE, "F>") \
    X(FSTORE_3, fstore_3, NONE, "F>") \
    X(DSTORE_0, dstore_0, NONE, "D>") \
    X(DSTORE_1, dstore_1, NONE, "D>") \
    X(DSTORE_2, dstore_2, NONE, "D>") \
    X(DSTORE_3, dstore_3, NONE, "D>") \
    X(ASTORE_0, astore_0, NONE, "A>") \
    X(ASTORE_1, astore_1, NONE, "A>") \
    X(ASTORE_2, astore_2, NONE, "A>") \
    X(ASTORE_3, astore_3, NONE, "A>") \
    X(IASTORE, iastore, NONE, "AII>") \
    X(LASTORE, lastore, NONE, "AIJ>") \
    X(FASTORE, fastore, NONE, "AIF>") \
    X(DASTORE, dastore, NONE, "AID>") \
    X(AASTORE, aastore, NONE, "AIA>") \
    X(BASTORE, bastore, NONE, "AII>") \
    X(CASTORE, castore, NONE, "AII>") \
    X(SASTORE, sastore, NONE, "AII>") \
    X(POP, pop, NONE, "") \
    X(POP2, pop2, NONE, "") \
    X(DUP, dup, NONE, "") \
    X(DUP_X1, dup_x1, NONE, "") \
    X(DUP_X2, dup_x2, NONE, "") \
    X(DUP2, dup2, NONE, "") \
    X(DUP2_X1, dup2_x1, NONE, "") \
    X(DUP2_X2, dup2_x2, NONE, "") \
    X(SWAP, swap, NONE, "") \
    X(IADD, iadd, NONE, "II>I") \
    X(LADD, ladd, NONE, "JJ>J") \
    X(FADD, fadd, NONE, "FF>F") \
    X(DADD, dadd, NONE, "DD>D") \
    X(ISUB, isub, NONE, "II>I") \
    X(LSUB, lsub, NONE, "JJ>J") \
    X(FSUB, fsub, NONE, "FF>F") \
    X(DSUB, dsub, NONE, "DD>D") \
    X(IMUL, imul, NONE, "II>I") \
    X(LMUL, lmul, NONE, "JJ>J") \
    X(FMUL, fmul, NONE, "FF>F") \
    X(DMUL, dmul, NONE, "DD>D") \
    X(IDIV, idiv, NONE, "II>I") \
    X(LDIV, ldiv, NONE, "JJ>J") \
    X(FDIV, fdiv, NONE, "FF>F") \
    X(DDIV, ddiv, NONE, "DD>D") \
    X(IREM, irem, NONE, "II>I") \
    X(LREM, lrem, NONE, "JJ>J") \
    X(FREM, frem, NONE, "FF>F") \
    X(DREM, drem, NONE, "DD>D") \
    X(INEG, ineg, NONE, "I>I") \
    X(LNEG, lneg, NONE, "J>J") \
    X(FNEG, fneg, NONE, "F>F") \
    X(DNEG, dneg, NONE, "D>D") \
    X(ISHL, ishl, NONE, "II>I") \
    X(LSHL, lshl, NONE, "JI>J") \
    X(ISHR, ishr, NONE, "II>I") \
    X(LSHR, lshr, NONE, "JI>J") \
    X(IUSHR, iushr, NONE, "II>I") \
    X(LUSHR, lushr, NONE, "JI>J") \
    X(IAND, iand, NONE, "II>I") \
    X(LAND, land, NONE, "JJ>J") \
    X(IOR, ior, NONE, "II>I") \
    X(LOR, lor, NONE, "JJ>J") \
    X(IXOR, ixor, NONE, "II>I") \
    X(LXOR, lxor, NONE, "JJ>J") \
    X(IINC, iinc, IINC, ">") \
    X(I2L, i2l, NONE, "I>J") \
    X(I2F, i2f, NONE, "I>F") \
    X(I2D, i2d, NONE, "I>D") \
    X(L2I, l2i, NONE, "J>I") \
    X(L2F, l2f, NONE, "J>F") \
    X(L2D, l2d, NONE, "J>D") \
    X(F2I, f2i, NONE, "F>I") \
    X(F2L, f2l, NONE, "F>J") \
    X(F2D, f2d, NONE, "F>D") \
    X(D2I, d2i, NONE, "D>I") \
    X(D2L, d2l, NONE, "D>J") \
    X(D2F, d2f, NONE, "D>F") \
    X(I2B, i2b, NONE, "I>I") \
    X(I2C, i2c, NONE, "I>I") \
    X(I2S, i2s, NONE, "I>I") \
    X(LCMP, lcmp, NONE, "JJ>I") \
    X(FCMPL, fcmpl, NONE, "FF>I") \
    X(FCMPG, fcmpg, NONE, "FF>I") \
    X(DCMPL, dcmpl, NONE, "DD>I") \
    X(DCMPG, dcmpg, NONE, "DD>I") \
    X(IFEQ, ifeq, BRANCH, "I>") \
    X(IFNE, ifne, BRANCH, "I>") \
    X(IFLT, iflt, BRANCH, "I>") \
    X(IFGE, ifge, BRANCH, "I>") \
    X(IFGT, ifgt, BRANCH, "I>") \
    X(IFLE, ifle, BRANCH, "I>") \
    X(IF_ICMPEQ, if_icmpeq, BRANCH, "II>") \
    X(IF_ICMPNE, if_icmpne, BRANCH, "II>") \
    X(IF_ICMPLT, if_icmplt, BRANCH, "II>") \
    X(IF_ICMPGE, if_icmpge, BRANCH, "II>") \
    X(IF_ICMPGT, if_icmpgt, BRANCH, "II>") \
    X(IF_ICMPLE, if_icmple, BRANCH, "II>") \
    X(IF_ACMPEQ, if_acmpeq, BRANCH, "AA>") \
    X(IF_ACMPNE, if_acmpne, BRANCH, "AA>") \
    X(GOTO, goto, BRANCH, ">") \
    X(JSR, jsr, BRANCH, "") \
    X(RET, ret, LOCAL, ">") \
    X(TABLESWITCH, tableswitch, SWITCH, "I>") \
    X(LOOKUPSWITCH, lookupswitch, SWITCH, "I>") \
    X(IRETURN, ireturn, NONE, "I>") \
    X(LRETURN, lreturn, NONE, "J>") \
    X(FRETURN, freturn, NONE, "F>") \
    X(DRETURN, dreturn, NONE, "D>") \
    X(ARETURN, areturn, NONE, "A>") \
    X(RETURN, return, NONE, ">") \
    X(GETSTATIC, getstatic, POOL, "") \
    X(PUTSTATIC, putstatic, POOL, "") \
    X(GETFIELD, getfield, POOL, "") \
    X(PUTFIELD, putfield, POOL, "") \
    X(INVOKEVIRTUAL, invokevirtual, POOL, "") \
    X(INVOKESPECIAL, invokespecial, POOL, "") \
    X(INVOKESTATIC, invokestatic, POOL, "") \
    X(INVOKEINTERFACE, invokeinterface, POOL_COUNT, "") \
    X(INVOKEDYNAMIC, invokedynamic, POOL_COUNT, "") \
    X(NEW, new, POOL, ">A") \
    X(NEWARRAY, newarray, ARRAY_TYPE, "I>A") \
    X(ANEWARRAY, anewarray, POOL, "I>A") \
    X(ARRAYLENGTH, arraylength, NONE, "A>I") \
    X(ATHROW, athrow, NONE, "A>") \
    X(CHECKCAST, checkcast, POOL, "A>A") \
    X(INSTANCEOF, instanceof, POOL, "A>I") \
    X(MONITORENTER, monitorenter, NONE, "A>") \
    X(MONITOREXIT, monitorexit, NONE, "A>") \
    X(WIDE, wide, WIDE, "") \
    X(MULTIANEWARRAY, multianewarray, POOL_RANK, "") \
    X(IFNULL, ifnull, BRANCH, "A>") \
    X(IFNONNULL, ifnonnull, BRANCH, "A>") \
    X(GOTO_W, goto_w, BRANCH32, ">") \
    X(JSR_W, jsr_w, BRANCH32, "")
/* clang-format on */

enum bytecode {
#define X(name, mnemonic, form, effect) BC_##name,
    BYTECODES(X)
#undef X
        BYTECODE_COUNT
};

_Static_assert(BC_IINC == 132 && BC_JSR_W == 201, "the list is in the order of the opcodes");

enum operand_form {
#define X(name, length) FORM_##name,
    OPERAND_FORMS(X)
#undef X
};

struct bytecode_info {
    const char *mnemonic; /* NULL for an undefined opcode */
    char effect[6];
    uint8_t form;   /* enum operand_form */
    uint8_t length; /* 0 when it varies, or the opcode is undefined */
};

extern const struct bytecode_info bytecode_infos[256];

/* An instruction with its variants folded away: `wide` is gone, iload_1 is iload with index 1, and ldc_w,
 * goto_w and jsr_w are ldc, goto and jsr. */
struct instruction {
    uint8_t opcode;  /* enum bytecode */
    uint16_t index;  /* the local variable or constant pool index */
    uint16_t length; /* of the instruction in the code */
    int32_t value;   /* a literal, increment, count, rank or array type; or a branch's target pc */
};

/* The length of the instruction at `pc`, or 0 when it is undefined or runs past the end of the code. */
unsigned bytecode_length(const struct classfile_code *code, unsigned pc);

/* The rest expect an instruction that bytecode_length accepts. */

struct instruction bytecode_decode(const struct classfile_code *code, unsigned pc);

/* Whether control can go on to the next instruction. That holds for jsr, by way of its subroutine. */
static inline bool bytecode_falls_through(enum bytecode opcode)
{
    return !(opcode == BC_GOTO || opcode == BC_GOTO_W || opcode == BC_ATHROW ||
             (opcode >= BC_RET && opcode <= BC_RETURN));
}

/* A tableswitch or lookupswitch. Targets are pcs; in unverified code they may lie outside the method. */
struct bytecode_switch {
    const uint8_t *cases;
    bool is_table;
    int32_t pc, default_target;
    int32_t low; /* a table's first key */
    uint32_t count;
};

struct bytecode_switch bytecode_switch(const struct classfile_code *code, unsigned pc);
int32_t bytecode_switch_key(const struct bytecode_switch *table, uint32_t position);
int32_t bytecode_switch_target(const struct bytecode_switch *table, uint32_t position);

/* The descriptor character for newarray's operand, or 0 when it names no type. */
static inline char bytecode_array_kind(unsigned array_type)
{
    return array_type >= 4 && array_type <= 11 ? "ZCFDBSIJ"[array_type - 4] : 0;
}
