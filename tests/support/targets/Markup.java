import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/** A thread that waits inside a class and a method whose names are markup, which only a class file can hold. */
public class Markup extends ClassLoader {
    static final String CLASS = "<!--<script><img src=x onerror=hacked=1>", METHOD = "&amp \"'";

    public static void main(String[] args) throws Exception {
        byte[] bytes = classFile();
        java.lang.reflect.Method method = new Markup().defineClass(null, bytes, 0, bytes.length).getMethod(METHOD);
        Tangle.awaitState(Tangle.start("markup", () -> {
            try {
                method.invoke(null);
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        }), Thread.State.WAITING);
        Idle.ready();
    }

    public static void stay() {
        Tangle.parkForever();
    }

    /** A public class with one public static method, which calls {@link #stay}. */
    static byte[] classFile() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeInt(0xCAFEBABE);
        shorts(out, 0, 52, 13);
        for (String text : new String[] {CLASS, "java/lang/Object", "Markup", METHOD, "()V", "stay", "Code"}) {
            out.writeByte(1); // entries 1 to 7
            out.writeUTF(text);
        }
        int[][] entries = {{7, 1}, {7, 2}, {7, 3}, {12, 6, 5}, {10, 10, 11}}; // 8 to 12: a tag, then indexes
        for (int[] entry : entries) {
            out.writeByte(entry[0]);
            shorts(out, java.util.Arrays.copyOfRange(entry, 1, entry.length));
        }
        shorts(out, 0x21, 8, 9, 0, 0, 1); // flags, this, super, interfaces, fields, methods
        shorts(out, 0x09, 4, 5, 1); // flags, name, descriptor, attributes
        shorts(out, 7, 0, 16, 0, 0, 0, 4); // Code: length, max_stack, max_locals, code_length
        out.write(new byte[] {(byte) 0xB8, 0, 12, (byte) 0xB1}); // invokestatic, return
        shorts(out, 0, 0, 0); // handlers, the code's attributes, the class's
        return bytes.toByteArray();
    }

    static void shorts(DataOutputStream out, int... values) throws IOException {
        for (int value : values) out.writeShort(value);
    }
}
