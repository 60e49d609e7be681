import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.function.Function;
import jdk.internal.org.objectweb.asm.ClassReader;
import jdk.internal.org.objectweb.asm.ClassWriter;

/** Each case runs as compiled, and again without the names of its locals. */
// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
public class NullMessagesTest {
    public static class Cases {
        static Cases shared;
        static int index;
        Cases next;
        long wide;
        int[][] grid = new int[200][];
        Object[][][][][][][] deep;

        Cases none(String text, Object[] objects, StringBuilder builder, java.util.Map<?, ?> map) { return null; }
        static int one() { return 1; }
        static Object nothing() { return null; }

        public void receiver(long a, Cases p) { next.wide = 1; }
        public void parameter(long a, Cases p) { p.next = this; }
        public void assignedParameter(long a, Cases p) { p = next; p.wide++; }
        public void assignedLater(long a, Cases p) { while (true) p = p.next; }
        public void local(long a, Cases p) { Object o = null; o.toString(); }
        public void staticField(long a, Cases p) { shared.none("", null, null, null); }
        public void returned(long a, Cases p) { none("", null, null, null).wide += a; }
        public void returnedInside(long a, Cases p) { new Cases().next.next.wide = 0; }
        public void cast(long a, Cases p) { ((String) nothing()).length(); }
        public void constant(long a, Cases p) { ((Runnable) null).run(); }
        public void eitherPath(long a, Cases p) { (a > 0 ? p : next).hashCode(); }
        public void smallIndex(long a, Cases p) { grid[1][0] = 1; }
        public void largeIndex(long a, Cases p) { index = grid[199][0]; }
        public void namedIndex(long a, Cases p) { int i = 3; index = grid[i].length; }
        public void fieldIndex(long a, Cases p) { grid[index][0]++; }
        public void callIndex(long a, Cases p) { grid[one()][0]++; }
        public void computedIndex(long a, Cases p) { grid[index + 1][0]++; }
        public void freshArray(long a, Cases p) { (new int[1][])[0][0] = 1; }
        public void tooDeep(long a, Cases p) { deep = new Object[1][1][1][1][1][1][]; deep[0][0][0][0][0][0][0] = p; }
        public void longChain(long a, Cases p) { next = this; next.next.next.next.next.next.deep[0] = null; }
        public void bytes(long a, Cases p) { boolean[] flags = null; flags[0] = true; }
        public void doubles(long a, Cases p) { double[] values = null; values[0] += 2; }
        public void longs(long a, Cases p) { long[] values = null; a = values[0] = a; }
        public void thrown(long a, Cases p) { throw (Error) nothing(); }
        public void locked(long a, Cases p) { synchronized (p) { index++; } }
        public void unboxed(long a, Cases p) { Integer boxed = null; index = boxed; }
        public void inSwitch(long a, Cases p) { switch (index) { case 7: break; case 9000: break; default: p.wide--; } }
        public void inHandler(long a, Cases p) { try { index /= 0; } catch (ArithmeticException e) { p.wide = 0; } }
        public void explicit(long a, Cases p) { throw new NullPointerException(); }
        public void inNative(long a, Cases p) { System.arraycopy(null, 0, grid, 0, 1); }
        public void inHiddenFrame(long a, Cases p) { Function<String, Integer> f = String::length; f.apply(null); }
    }

    static void runAll(Class<?> cases) throws Exception {
        Method[] methods = cases.getMethods();
        Arrays.sort(methods, Comparator.comparing(Method::getName));
        for (Method method : methods) {
            try {
                if (method.getDeclaringClass() == cases)
                    method.invoke(cases.getConstructor().newInstance(), 0, null);
            } catch (InvocationTargetException thrown) {
                System.out.println(method.getName() + ": " + thrown.getCause());
            }
        }
    }

    public static void main(String[] args) throws Exception {
        runAll(Cases.class);
        ClassWriter writer = new ClassWriter(0);
        new ClassReader(Cases.class.getName()).accept(writer, ClassReader.SKIP_DEBUG);
        byte[] bytes = writer.toByteArray();
        runAll(new ClassLoader() {
            Class<?> define() { return defineClass(null, bytes, 0, bytes.length); }
        }.define());
    }
}
