import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.concurrent.CompletableFuture;

/** Shows when each kind of reference lets go. */
public class References {
    static CompletableFuture<Object> rescued = new CompletableFuture<>();

    @Override
    @SuppressWarnings("deprecation")
    protected void finalize() {
        rescued.complete(this);
    }

    static void weak() {
        var weak = new WeakReference<>(new byte[10]);
        System.gc();
        System.out.println("after a collection: " + weak.get());
    }

    static void soft() {
        var soft = new SoftReference<>(new byte[12_000_000]);
        System.gc();
        System.out.println("after a collection: " + soft.get().length + " bytes");
        byte[] needed = new byte[16_000_000];
        System.out.println("after allocating " + needed.length + " bytes: " + soft.get());
    }

    static void phantom() throws InterruptedException {
        var queue = new ReferenceQueue<Object>();
        var phantom = new PhantomReference<>(new byte[10], queue);
        System.out.println("get: " + phantom.get());
        System.gc();
        System.out.println("queued after a collection: " + (queue.remove() == phantom));
    }

    static void finalizer() {
        var weak = new WeakReference<>(new References());
        System.gc();
        System.out.println("brought back: " + rescued.join().getClass());
        System.out.println("its weak reference: " + weak.get());
    }

    public static void main(String[] args) throws InterruptedException {
        switch (args[0]) {
            case "weak" -> weak();
            case "soft" -> soft();
            case "phantom" -> phantom();
            default -> finalizer();
        }
    }
}
