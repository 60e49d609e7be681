import java.io.File;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;

/** Once a file named "crash" exists, writes to address 8 from code that -Xbatch has compiled. */
public class Crash {
    static final Object UNSAFE;
    static final MethodHandle PUT, ALLOCATE;

    static {
        try {
            Class<?> type = Class.forName("sun.misc.Unsafe");
            Field field = type.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            UNSAFE = field.get(null);
            PUT = MethodHandles.lookup().unreflect(type.getMethod("putLong", long.class, long.class)).bindTo(UNSAFE);
            ALLOCATE = MethodHandles.lookup().unreflect(type.getMethod("allocateMemory", long.class)).bindTo(UNSAFE);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static void poke(long address) throws Throwable {
        PUT.invokeExact(address, 1L);
    }

    public static void main(String[] args) throws Throwable {
        long sound = (long) ALLOCATE.invokeExact(8L);
        for (int i = 0; i < 20_000; i++) poke(sound);
        System.out.println("ready " + System.getProperty("java.vm.name"));
        while (!new File("crash").exists()) Thread.sleep(10);
        poke(8);
    }
}
