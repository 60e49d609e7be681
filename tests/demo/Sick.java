import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

/** A shop with four ailments: a spinning thread, a deadlock, a list that only grows, and interned strings. */
public class Sick {
    record Order(String id, byte[] receipt) {}

    static final class Ledger {}

    static final Ledger ledger = new Ledger();
    static final ReentrantLock stock = new ReentrantLock();
    static final CountDownLatch bothHoldOne = new CountDownLatch(2);
    static final List<Order> history = new ArrayList<>();
    static volatile long price = 1;

    static void settlePrice() {
        while (price != 0)
            price = nextPrice(price);
    }

    static long nextPrice(long old) {
        return old % 2 == 0 ? old / 2 : 3 * old + 1;
    }

    static void pay() throws InterruptedException {
        synchronized (ledger) {
            bothHoldOne.countDown();
            bothHoldOne.await();
            stock.lock();
        }
    }

    static void restock() throws InterruptedException {
        stock.lock();
        bothHoldOne.countDown();
        bothHoldOne.await();
        synchronized (ledger) {
            stock.unlock();
        }
    }

    static void takeOrders(int count) {
        for (int i = 0; i < count; i++)
            history.add(new Order(("order-" + history.size()).intern(), new byte[200]));
    }

    interface Work {
        void run() throws InterruptedException;
    }

    static Thread start(String name, Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws InterruptedException {
        takeOrders(50_000);
        Thread payments = start("payments", Sick::pay), warehouse = start("warehouse", Sick::restock);
        while (!stock.hasQueuedThread(payments) || payments.getState() != Thread.State.WAITING
                || warehouse.getState() != Thread.State.BLOCKED)
            Thread.sleep(1);
        start("price-calculator-for-the-spring-sale", Sick::settlePrice);
        System.out.println("ready, on " + System.getProperty("java.vm.name"));
        while (history.size() < 200_000) {
            takeOrders(20);
            Thread.sleep(20);
        }
    }
}
