import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

/**
 * Writes seeded random classes, runs their methods until they are hot, and prints a hash of every result and of
 * every exception's stack trace. The code keeps values on the stack across branches and assignments, as compilers
 * of other languages do.
 */
class RandomPrograms implements Opcodes {
    interface Shape {
        int area(int scale);
    }

    static class Node implements Shape {
        static final Node SHARED = new Node();
        int i = 3;
        volatile long j = 5;
        float f = 1.5f;
        double d = -2.25;
        Node next;
        final int[] cells = { 1, 2, 3, 4 };

        public int area(int scale) {
            return i * scale;
        }

        Node other() {
            return next == null ? this : next;
        }

        static Node make(int kind) {
            return kind % 7 == 0 ? new Leaf() : kind % 11 == 0 ? new Twig() : kind % 31 == 1 ? null : new Node();
        }
    }

    static class Twig extends Node {
        public int area(int scale) {
            return scale > 0 ? 100 / (scale & 15) : next.i;
        }
    }

    static final class Leaf extends Twig {
        Node other() {
            return new Node();
        }
    }

    static long hash;

    static void mix(long value) {
        hash = (hash ^ value) * 0x9E3779B97F4A7C15L + (hash >>> 29);
    }

    static void caught(Throwable thrown) {
        mix(thrown.getClass().getName().hashCode());
        for (StackTraceElement element : thrown.getStackTrace())
            if (element.getClassName().startsWith("Random"))
                mix(element.getLineNumber() * 31L + element.getMethodName().hashCode());
    }

    static final String SELF = "RandomPrograms", NODE = SELF + "$Node";
    static final Type REF = Type.getObjectType(NODE);
    static final Type[] TYPES = { Type.INT_TYPE, Type.LONG_TYPE, Type.FLOAT_TYPE, Type.DOUBLE_TYPE, REF };
    static final long[] EDGES = { 0, 1, -1, 2, 7, 31, 32, 63, 255, 32766, 32767, -32768, -32769, 65535,
        Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE };
    static final double[] REALS = { 0, -0.0, 1, 0.5, -3.75, 1e10, 1e30, Double.NaN, Double.NEGATIVE_INFINITY };

    record Local(Type type, int slot, boolean assignable) {}

    final Random random;
    final String name;
    final List<String> descriptors = new ArrayList<>();
    final List<Local> locals = new ArrayList<>();
    final List<Runnable> tries = new ArrayList<>();
    MethodVisitor code;
    Type result;
    int nextSlot, line, callsLeft;

    RandomPrograms(int seed) {
        random = new Random(seed);
        name = "RandomProgram" + seed;
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    Type anyType() {
        return TYPES[below(2) == 0 ? 0 : below(TYPES.length)];
    }

    Local declare(Type type, boolean assignable) {
        Local local = new Local(type, nextSlot, assignable);
        nextSlot += type.getSize();
        locals.add(local);
        return local;
    }

    Local find(Type type, boolean toAssign) {
        List<Local> found = locals.stream().filter(l -> l.type == type && (l.assignable || !toAssign)).toList();
        return found.isEmpty() ? null : found.get(below(found.size()));
    }

    Label here() {
        Label label = new Label();
        code.visitLabel(label);
        return label;
    }

    void constant(Type type) {
        long edge = EDGES[below(EDGES.length)];
        double real = REALS[below(REALS.length)];
        if (type != REF)
            code.visitLdcInsn(new Object[] { (int) edge, edge, (float) real, real }[indexOf(type)]);
        else if (below(12) == 0)
            code.visitInsn(ACONST_NULL);
        else
            code.visitFieldInsn(GETSTATIC, NODE, "SHARED", REF.getDescriptor());
    }

    static int indexOf(Type type) {
        return List.of(TYPES).indexOf(type);
    }

    void field(int opcode, Type type) {
        code.visitFieldInsn(opcode, NODE, List.of("i", "j", "f", "d", "next").get(indexOf(type)), type.getDescriptor());
    }

    void jumpIf(Label target, int depth) {
        Type type = anyType();
        expression(type, depth);
        if (below(3) == 0 && type.getSize() == 1 && type != Type.FLOAT_TYPE) {
            code.visitJumpInsn(type == REF ? IFNULL + below(2) : IFEQ + below(6), target);
            return;
        }
        expression(type, depth);
        if (type != REF && type != Type.INT_TYPE)
            code.visitInsn(type == Type.LONG_TYPE ? LCMP : (type == Type.FLOAT_TYPE ? FCMPL : DCMPL) + below(2));
        code.visitJumpInsn(type == REF ? IF_ACMPEQ + below(2) : (type == Type.INT_TYPE ? IF_ICMPEQ : IFEQ) + below(6), target);
    }

    void choice(int depth, Runnable first, Runnable second) {
        Label otherwise = new Label(), end = new Label();
        for (int tests = 1 + below(2); tests > 0; tests--)
            jumpIf(otherwise, depth);
        first.run();
        code.visitJumpInsn(GOTO, end);
        code.visitLabel(otherwise);
        second.run();
        code.visitLabel(end);
    }

    void arithmetic(Type type, int depth) {
        int[] operations = { IADD, ISUB, IMUL, IDIV, IREM, INEG, ISHL, ISHR, IUSHR, IAND, IOR, IXOR };
        int operation = operations[below(indexOf(type) < 2 ? operations.length : 6)];
        expression(type, depth);
        if (operation != INEG)
            expression(operation >= ISHL && operation <= IUSHR ? Type.INT_TYPE : type, depth);
        if (operation < INEG && type.getSize() == 1 && below(4) == 0)
            code.visitInsn(SWAP);
        code.visitInsn(type.getOpcode(operation));
    }

    void conversion(Type type, int depth) {
        int from = below(4), to = indexOf(type);
        expression(TYPES[from], depth);
        if (from != to)
            code.visitInsn(I2L + 3 * from + (to > from ? to - 1 : to));
        else if (to == 0)
            code.visitInsn(I2B + below(3));
    }

    boolean call(Type type, int depth) {
        int index = descriptors.isEmpty() ? -1 : below(descriptors.size());
        if (index < 0 || callsLeft <= 0 || !Type.getReturnType(descriptors.get(index)).equals(type))
            return false;
        callsLeft--;
        for (Type parameter : Type.getArgumentTypes(descriptors.get(index)))
            expression(TYPES[indexOf(parameter)], depth);
        code.visitMethodInsn(INVOKESTATIC, name, "m" + index, descriptors.get(index), false);
        return true;
    }

    void objectExpression(int depth) {
        boolean makes = below(2) == 0;
        expression(makes ? Type.INT_TYPE : REF, depth);
        code.visitMethodInsn(makes ? INVOKESTATIC : INVOKEVIRTUAL, NODE, makes ? "make" : "other", (makes ? "(I)" : "()") + REF, false);
        if (below(20) == 0)
            code.visitTypeInsn(CHECKCAST, SELF + "$Twig");
    }

    void intFromObject(int depth) {
        expression(REF, depth);
        int kind = below(4);
        if (kind == 0) {
            code.visitTypeInsn(INSTANCEOF, SELF + List.of("$Twig", "$Leaf", "$Shape").get(below(3)));
        } else if (kind == 1) {
            cell(depth);
            code.visitInsn(IALOAD);
        } else {
            expression(Type.INT_TYPE, depth);
            code.visitMethodInsn(kind == 2 ? INVOKEVIRTUAL : INVOKEINTERFACE, kind == 2 ? NODE : SELF + "$Shape", "area", "(I)I", kind == 3);
        }
    }

    void cell(int depth) {
        code.visitFieldInsn(GETFIELD, NODE, "cells", "[I");
        expression(Type.INT_TYPE, depth);
        code.visitLdcInsn(below(10) == 0 ? 7 : 3);
        code.visitInsn(IAND);
    }

    void expression(Type type, int outerDepth) {
        int depth = outerDepth - 1, kind = depth < 0 ? below(3) : below(14);
        Local local = find(type, kind == 3);
        if (kind == 0 || (kind <= 3 && local == null)) {
            constant(type);
        } else if (kind <= 2) {
            code.visitVarInsn(type.getOpcode(ILOAD), local.slot);
        } else if (kind == 3) {
            expression(type, depth);
            code.visitInsn(type.getSize() == 1 ? DUP : DUP2);
            code.visitVarInsn(type.getOpcode(ISTORE), local.slot);
        } else if (kind == 4) {
            choice(depth, () -> expression(type, depth), () -> expression(type, depth));
        } else if (kind == 5) {
            expression(REF, depth);
            if (below(3) == 0) {
                expression(type, depth);
                code.visitInsn(type.getSize() == 1 ? DUP_X1 : DUP2_X1);
                field(PUTFIELD, type);
            } else {
                field(GETFIELD, type);
            }
        } else if (kind <= 9 && call(type, depth)) {
            code.visitLineNumber(++line, here());
        } else if (type == REF) {
            objectExpression(depth);
        } else if (kind == 10) {
            conversion(type, depth);
        } else if (kind == 11 && type == Type.INT_TYPE) {
            intFromObject(depth);
        } else {
            arithmetic(type, depth);
        }
    }

    void observe(Type type) {
        if (type == REF)
            code.visitTypeInsn(INSTANCEOF, NODE);
        else if (type == Type.FLOAT_TYPE)
            code.visitMethodInsn(INVOKESTATIC, "java/lang/Float", "floatToIntBits", "(F)I", false);
        else if (type == Type.DOUBLE_TYPE)
            code.visitMethodInsn(INVOKESTATIC, "java/lang/Double", "doubleToLongBits", "(D)J", false);
        if (type.getSize() == 1)
            code.visitInsn(I2L);
        code.visitMethodInsn(INVOKESTATIC, SELF, "mix", "(J)V", false);
    }

    void loop(int depth) {
        code.visitLdcInsn(1 + below(4));
        int counter = declare(Type.INT_TYPE, false).slot;
        code.visitVarInsn(ISTORE, counter);
        Label test = new Label(), end = new Label();
        boolean testsFirst = below(2) == 0;
        if (!testsFirst)
            code.visitJumpInsn(GOTO, test);
        Label top = here();
        if (testsFirst) {
            code.visitVarInsn(ILOAD, counter);
            code.visitJumpInsn(IFLE, end);
        }
        block(depth);
        code.visitIincInsn(counter, -1);
        code.visitLabel(test);
        if (!testsFirst)
            code.visitVarInsn(ILOAD, counter);
        code.visitJumpInsn(testsFirst ? GOTO : IFGT, top);
        code.visitLabel(end);
    }

    void tryCatch(int depth) {
        Label start = here(), handler = new Label(), after = new Label();
        block(depth);
        code.visitInsn(NOP);
        Label end = here();
        code.visitJumpInsn(GOTO, after);
        code.visitLabel(handler);
        code.visitMethodInsn(INVOKESTATIC, SELF, "caught", "(Ljava/lang/Throwable;)V", false);
        block(depth);
        code.visitLabel(after);
        tries.add(() -> code.visitTryCatchBlock(start, end, handler, "java/lang/RuntimeException"));
    }

    void select(int depth) {
        Label[] cases = { new Label(), new Label(), new Label() };
        Label end = new Label();
        expression(Type.INT_TYPE, 2);
        if (below(2) == 0)
            code.visitTableSwitchInsn(-1, 1, end, cases);
        else
            code.visitLookupSwitchInsn(end, new int[] { Integer.MIN_VALUE, 2, 255 }, cases);
        for (Label label : cases) {
            code.visitLabel(label);
            block(depth);
        }
        code.visitLabel(end);
    }

    void leave() {
        expression(result, 2);
        code.visitInsn(result.getOpcode(IRETURN));
    }

    void statement(int depth) {
        code.visitLineNumber(++line, here());
        Type type = anyType();
        Local local = find(type, true);
        switch (below(depth > 0 ? 10 : 4)) {
            case 0, 1 -> {
                expression(type, 3);
                code.visitVarInsn(type.getOpcode(ISTORE), (local == null || below(2) == 0 ? declare(type, below(2) == 0) : local).slot);
            }
            case 2 -> {
                expression(type, 3);
                observe(type);
            }
            case 3 -> {
                expression(REF, 1);
                cell(1);
                expression(Type.INT_TYPE, 2);
                code.visitInsn(IASTORE);
            }
            case 4, 5 -> choice(1, () -> block(depth - 1), () -> block(depth - 1));
            case 6 -> loop(depth - 1);
            case 7 -> tryCatch(depth - 1);
            case 8 -> select(depth - 1);
            default -> {
                Label stay = new Label();
                jumpIf(stay, 1);
                leave();
                code.visitLabel(stay);
            }
        }
    }

    /** The slots of a block's locals are used again afterwards, for other types. */
    void block(int depth) {
        int count = locals.size(), slot = nextSlot;
        for (int statements = 1 + below(2); statements > 0; statements--)
            statement(depth);
        locals.subList(count, locals.size()).clear();
        nextSlot = slot;
    }

    void method(ClassWriter writer, boolean isEntry) {
        locals.clear();
        tries.clear();
        nextSlot = 0;
        callsLeft = isEntry ? 12 : 2;
        result = anyType();
        for (int count = isEntry ? 0 : below(7); count > 0; count--)
            declare(anyType(), below(3) == 0);
        for (int i = 0; isEntry && i < TYPES.length; i++)
            declare(TYPES[i], true);
        String descriptor = Type.getMethodDescriptor(result, locals.stream().map(Local::type).toArray(Type[]::new));
        int flags = ACC_STATIC | (below(10) == 0 ? ACC_SYNCHRONIZED : 0);
        code = writer.visitMethod(flags, isEntry ? "entry" + descriptors.size() : "m" + descriptors.size(), descriptor, null, null);
        code.visitLineNumber(++line, here());
        for (int statements = isEntry ? 6 : below(3); statements > 0; statements--) {
            if (isEntry)
                tryCatch(2);
            else
                statement(below(2));
        }
        leave();
        tries.forEach(Runnable::run);
        code.visitMaxs(0, 0);
        descriptors.add(descriptor);
    }

    /** Version 49 needs no stack map frames. */
    byte[] write() {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V1_5, ACC_SUPER, name, null, "java/lang/Object", null);
        for (int i = 0; i < 12; i++)
            method(writer, false);
        method(writer, true);
        return writer.toByteArray();
    }

    static void run(int firstSeed, int count) throws Exception {
        for (int seed = firstSeed; seed < firstSeed + count; seed++) {
            Class<?> program = MethodHandles.lookup().defineClass(new RandomPrograms(seed).write());
            Method entry = program.getDeclaredMethod("entry12", int.class, long.class, float.class, double.class, Node.class);
            for (int i = 0; i < 60; i++) {
                try {
                    Object value = entry.invoke(null, i * i - 40, EDGES[i % EDGES.length], i / 3f, REALS[i % REALS.length], Node.make(i));
                    mix(value instanceof Number ? value.hashCode() : value == null ? 0 : ((Node) value).i);
                } catch (java.lang.reflect.InvocationTargetException thrown) {
                    caught(thrown.getCause());
                }
            }
            System.out.println(seed + " " + Long.toHexString(hash));
        }
    }
}
