import java.lang.reflect.Field;

/** Crashes the JVM by writing to an address that is not mapped. */
public class Fault {
    public static void main(String[] args) throws Exception {
        Tangle.awaitState(Tangle.start("bystander", Tangle::parkForever), Thread.State.WAITING);
        scribble(24);
    }

    static void scribble(long address) throws Exception {
        Class<?> unsafe = Class.forName("sun.misc.Unsafe");
        Field instance = unsafe.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        unsafe.getMethod("putLong", long.class, long.class).invoke(instance.get(null), address, 1L);
    }
}
