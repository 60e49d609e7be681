import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** A steady service: each request runs on a new thread, with a new loader, and replaces cached data. */
public class Soak {
    static final Map<Integer, Entry> cache = new ConcurrentHashMap<>();
    static final AtomicInteger requests = new AtomicInteger();

    static class Entry {
        final String name;
        final int[] data;
        final WeakReference<Object> weak = new WeakReference<>(new Object());

        Entry(int number) {
            name = ("entry " + number).intern();
            data = new int[1 + number % 200];
            data[data.length - 1] = number;
        }

        void check() {
            if (name != ("entry " + data[data.length - 1]).intern())
                throw new AssertionError(name);
        }
    }

    static class Finalizable {
        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() {
            new Entry(1).check();
        }
    }

    static void serve() {
        int request = requests.incrementAndGet();
        Object proxy =
            Proxy.newProxyInstance(new ClassLoader() {}, new Class<?>[] {Callable.class}, (p, m, a) -> request);
        try {
            Object answer = MethodHandles.lookup()
                .findVirtual(Callable.class, "call", MethodType.methodType(Object.class))
                .bindTo(proxy)
                .invoke();
            if (!answer.equals(((Callable<?>) proxy).call()))
                throw new AssertionError(answer);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
        ByteBuffer.allocateDirect(1000);
        new Finalizable();
        for (int i = 0; i < 1000; i++) {
            int number = (request * 1000 + i) & Integer.MAX_VALUE;
            Entry old = cache.put(number % 30_011, new Entry(number));
            if (old != null)
                synchronized (cache) {
                    old.check();
                }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        System.out.println("ready " + System.getProperty("java.vm.name"));
        while (true) {
            Thread[] threads = {new Thread(Soak::serve), new Thread(Soak::serve), new Thread(Soak::serve)};
            for (Thread thread : threads)
                thread.start();
            for (Thread thread : threads)
                thread.join();
            Thread.sleep(20);
        }
    }
}
