import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.LinkedList;
import java.util.List;

/** Exhausts one kind of memory, catches the error and goes on. */
public class Errors {
    static final List<Object> kept = new LinkedList<>();
    static Object garbage;

    static Object take(String kind) {
        return switch (kind) {
            case "heap" -> new byte[100_000];
            case "overhead" -> {
                garbage = new byte[400];
                yield null;
            }
            case "array" -> new byte[Integer.MAX_VALUE];
            case "direct" -> ByteBuffer.allocateDirect(1 << 20);
            case "classes" ->
                Proxy.newProxyInstance(new ClassLoader() {}, new Class<?>[] {List.class}, (p, m, a) -> null);
            default -> take(kind);
        };
    }

    public static void main(String[] args) {
        try {
            while (true)
                kept.add(take(args[0]));
        } catch (VirtualMachineError e) {
            kept.clear();
            System.out.println(e);
        }
    }
}
