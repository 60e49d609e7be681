import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;

/**
 * Leaves dead objects of unloaded classes among live ones, as G1 does after marking when it runs with
 * -XX:+ExplicitGCInvokesConcurrent. Also keeps a humongous array and a direct buffer of 24 MB.
 */
public class Remains {
    static class Keeper {}

    static final Object[] slots = new Object[40_000];
    static final long[] humongous = new long[400_000];
    static final ByteBuffer direct = ByteBuffer.allocateDirect(24 << 20);

    public static void main(String[] args) throws InterruptedException {
        fill();
        System.gc();
        System.gc();
        for (int i = 0; i < slots.length; i += 400) slots[i] = null;
        System.gc();
        System.gc();
        Idle.ready();
    }

    static void fill() {
        for (int i = 0; i < slots.length; i++) {
            slots[i] = i % 400 != 0 ? new Keeper() : Proxy.newProxyInstance(
                    new URLClassLoader(new URL[0]), new Class<?>[] {Runnable.class}, (proxy, method, arguments) -> null);
        }
    }
}
