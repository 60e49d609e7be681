package classfile;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** Runs legal methods whose translation would grow with the square of their length, and prints how each ends. */
public class Oversized {
    static final int COUNT = 10_000;

    static void emptyBlocks(MethodVisitor code) {
        for (int i = 0; i < COUNT; i++) {
            Label next = new Label();
            code.visitJumpInsn(GOTO, next);
            code.visitLabel(next);
        }
    }

    static void manyHandlers(MethodVisitor code) {
        Label start = new Label(), end = new Label(), handler = new Label();
        for (int i = 0; i < COUNT; i++)
            code.visitTryCatchBlock(start, end, handler, null);
        code.visitLabel(start);
        emptyBlocks(code);
        code.visitLabel(end);
        code.visitInsn(ACONST_NULL);
        code.visitLabel(handler);
    }

    static void deepStack(MethodVisitor code) {
        for (int i = 0; i < COUNT; i++)
            code.visitInsn(ICONST_0);
        emptyBlocks(code);
    }

    /** Local 0 changes its type between allocations, so each of those has a stack map unlike the last. */
    static void changingStackMaps(MethodVisitor code) {
        for (int i = 1; i < COUNT / 2; i++) {
            code.visitInsn(ACONST_NULL);
            code.visitVarInsn(ASTORE, i);
        }
        for (int i = 0; i < COUNT / 2; i++) {
            code.visitInsn(ICONST_0);
            code.visitVarInsn(ISTORE, 0);
            code.visitInsn(ICONST_0);
            code.visitIntInsn(NEWARRAY, T_INT);
            code.visitVarInsn(ASTORE, 0);
        }
    }

    static void run(String name, Consumer<MethodVisitor> body) throws ReflectiveOperationException {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(V1_5, ACC_PUBLIC, "classfile/" + name, null, "java/lang/Object", null);
        MethodVisitor code = writer.visitMethod(ACC_STATIC, "<clinit>", "()V", null, null);
        body.accept(code);
        code.visitInsn(RETURN);
        code.visitMaxs(COUNT, COUNT);
        try {
            MethodHandles.lookup().ensureInitialized(MethodHandles.lookup().defineClass(writer.toByteArray()));
            System.out.println(name + " ran");
        } catch (InternalError e) {
            System.out.println(e.getMessage());
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        run("Blocks", Oversized::emptyBlocks);
        run("Handlers", Oversized::manyHandlers);
        run("Stack", Oversized::deepStack);
        run("Maps", Oversized::changingStackMaps);
    }
}
