import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;

// long-stress: 31
public class ThreadBeanTest {
    static final ThreadMXBean bean = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static volatile Object garbage;

    static Thread start(String name, Show.Action body) {
        Thread thread = new Thread(() -> Show.effect(name, body), name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static List<String> names(long[] ids) {
        return ids == null ? null : Stream.of(bean.getThreadInfo(ids)).map(ThreadInfo::getThreadName).sorted().toList();
    }

    static void describe(Thread thread) {
        ThreadInfo info = bean.getThreadInfo(new long[] { thread.getId() }, true, true)[0];
        Show.value(info.getThreadName(), () -> new Object[] { info.getThreadState(), info.getLockInfo().getClassName(),
                info.getLockOwnerName(), info.getStackTrace()[0].getMethodName(),
                Stream.of(info.getLockedMonitors()).map(m -> m.getClassName() + " at " + m.getLockedStackDepth()).toList(),
                Stream.of(info.getLockedSynchronizers()).map(s -> s.getClassName()).toList() });
    }

    /** Keeps a new thread from its second lock until both hold their first. */
    static void meet(CountDownLatch both) {
        both.countDown();
        while (both.getCount() > 0)
            Thread.yield();
    }

    static void locks() throws Exception {
        Show.value("no deadlock", () -> names(bean.findDeadlockedThreads()));
        Object left = new int[0], right = new long[0], mixed = new byte[0], outer = new char[0], awaited = new short[0];
        ReentrantLock lock = new ReentrantLock();
        CountDownLatch monitors = new CountDownLatch(2), kinds = new CountDownLatch(2);
        Thread a = start("a", () -> { synchronized (left) { meet(monitors); synchronized (right) { garbage = null; } } });
        Thread b = start("b", () -> { synchronized (right) { meet(monitors); synchronized (left) { garbage = null; } } });
        Thread c = start("c", () -> { synchronized (mixed) { meet(kinds); lock.lock(); } });
        Thread d = start("d", () -> { lock.lock(); meet(kinds); synchronized (mixed) { garbage = null; } });
        Thread e = start("e", () -> { synchronized (outer) { synchronized (awaited) { awaited.wait(1L << 40); } } });
        Thread f = start("f", () -> { while (true) LockSupport.park("blocker"); });
        Show.await(() -> bean.findDeadlockedThreads() != null && bean.findDeadlockedThreads().length == 4
                && e.getState() == Thread.State.TIMED_WAITING && f.getState() == Thread.State.WAITING);
        Show.value("monitor deadlock", () -> names(bean.findMonitorDeadlockedThreads()));
        Show.value("any deadlock", () -> names(bean.findDeadlockedThreads()));
        List.of(a, b, c, d, e, f).forEach(ThreadBeanTest::describe);
        Show.value("depths", () -> Stream.of(0, 1, 2).map(n -> bean.getThreadInfo(e.getId(), n).getStackTrace().length).toList());
        Show.value("dump", () -> Stream.of(bean.dumpAllThreads(true, true)).filter(i -> i.getThreadName().length() == 1).count());
        Show.value("counts", () -> List.of(bean.getThreadInfo(a.getId()).getBlockedCount() > 0,
                bean.getThreadInfo(e.getId()).getWaitedCount() > 0, bean.getThreadInfo(a.getId()).getBlockedTime()));
    }

    static void figures() throws Exception {
        long self = Thread.currentThread().getId(), started = bean.getTotalStartedThreadCount();
        Show.value("live", () -> bean.getThreadCount() == bean.getAllThreadIds().length
                && bean.getDaemonThreadCount() == bean.getThreadCount() - 1);
        Show.value("in groups", () -> Thread.currentThread().getThreadGroup().getParent().activeCount() == bean.getThreadCount());
        long before = bean.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 100; i++)
            garbage = new byte[100_000];
        System.out.println("allocated megabytes: " + (bean.getThreadAllocatedBytes(self) - before) / 1_000_000);

        long cpu = bean.getCurrentThreadCpuTime(), wall = System.nanoTime();
        while (bean.getThreadCpuTime(new long[] { self })[0] - cpu < 50_000_000)
            garbage = null;
        System.out.println("processor time is within wall time: " + (System.nanoTime() - wall >= 45_000_000));
        Show.value("user time", () -> bean.getThreadUserTime(self) <= bean.getCurrentThreadCpuTime() + 20_000_000);

        bean.setThreadContentionMonitoringEnabled(true);
        Thread.sleep(30);
        Show.value("waited", () -> bean.getThreadInfo(self).getWaitedTime() >= 29);
        Thread ended = start("ended", () -> {});
        ended.join();
        Show.await(() -> bean.getThreadInfo(ended.getId()) == null);
        Show.value("gone", () -> List.of(bean.getThreadCpuTime(ended.getId()), bean.getThreadAllocatedBytes(ended.getId()),
                bean.getTotalStartedThreadCount() - started, bean.getPeakThreadCount() - bean.getThreadCount()));
        bean.resetPeakThreadCount();
        Show.value("peak reset", () -> bean.getPeakThreadCount() - bean.getThreadCount());
    }

    public static void main(String[] args) throws Exception {
        locks();
        figures();
    }
}
