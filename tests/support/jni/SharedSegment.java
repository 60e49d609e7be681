import java.util.concurrent.CountDownLatch;
import jdk.incubator.foreign.MemoryAccess;
import jdk.incubator.foreign.MemorySegment;
import jdk.incubator.foreign.ResourceScope;

/** Closes segments that another thread is writing to. Each is large enough to be unmapped when it is freed. */
public class SharedSegment {
    public static void main(String[] args) throws Exception {
        for (int round = 0; round < 10; round++) {
            ResourceScope scope = ResourceScope.newSharedScope();
            MemorySegment segment = MemorySegment.allocateNative(33 << 20, scope);
            CountDownLatch writing = new CountDownLatch(1000);
            Thread writer = new Thread(() -> {
                try {
                    for (;; writing.countDown())
                        MemoryAccess.setIntAtOffset(segment, 0, 1);
                } catch (IllegalStateException closed) {
                    System.out.println("the writer was stopped");
                }
            });
            writer.start();
            writing.await();
            while (scope.isAlive()) {
                try {
                    scope.close();
                } catch (IllegalStateException inUse) {
                    Thread.yield();
                }
            }
            writer.join();
        }
    }
}
