/** One thread, named by the argument, that spins, or with the name "collect" asks for collections. */
public class Hot {
    static volatile long turns;

    public static void main(String[] args) throws InterruptedException {
        Tangle.start(args[0], args[0].equals("collect") ? Hot::collect : Hot::spin);
        while (turns == 0) Thread.sleep(1);
        Idle.ready();
    }

    static void spin() {
        while (true) turns++;
    }

    static void collect() {
        for (; ; turns++) System.gc();
    }
}
