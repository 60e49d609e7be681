/** Fills the heap twice. With an argument it then keeps the heap full and waits. */
public class Glutton {
    static class Meal {
        final Meal before = last;
        final long[] food = new long[100];
    }

    static Meal last;

    static void eat() {
        try {
            while (true) last = new Meal();
        } catch (OutOfMemoryError e) {
            // The heap is as full as it gets.
        }
    }

    public static void main(String[] args) throws InterruptedException {
        byte[] ready = ("ready " + System.getProperty("java.vm.name") + "\n").getBytes();
        System.out.write(ready, 0, 0);
        Thread.sleep(1);
        eat();
        last = null;
        eat();
        System.out.write(ready, 0, ready.length);
        if (args.length > 0) Thread.sleep(Long.MAX_VALUE);
        last = null;
    }
}
