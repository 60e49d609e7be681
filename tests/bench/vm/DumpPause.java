import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.LockSupport;

/** Fills the heap and dumps it. Prints the longest stall of another thread and the dump's time, in microseconds. */
public class DumpPause {
    record Node(Node next, byte[] payload) {}

    static volatile long longestStall, ticks;

    static void tick() {
        for (long before = System.nanoTime(); ; ticks++) {
            LockSupport.parkNanos(200_000);
            long now = System.nanoTime();
            longestStall = Math.max(longestStall, now - before);
            before = now;
        }
    }

    /** Usage: DumpPause MEGABYTES FILE */
    public static void main(String[] args) throws IOException {
        Node[] chains = new Node[Integer.parseInt(args[0])];
        for (int i = 0; i < chains.length * 8192; i++)
            chains[i % chains.length] = new Node(chains[i % chains.length], new byte[88]);
        HotSpotDiagnosticMXBean bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        System.gc();
        Thread ticker = new Thread(DumpPause::tick);
        ticker.setDaemon(true);
        ticker.start();
        while (ticks == 0)
            Thread.yield();

        long start = System.nanoTime();
        bean.dumpHeap(args[1], false);
        long elapsed = System.nanoTime() - start;
        for (long seen = ticks; ticks < seen + 2; )
            Thread.yield();
        System.out.println(longestStall / 1000 + " " + elapsed / 1000 + " " + chains.length);
    }
}
