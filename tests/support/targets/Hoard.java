/** Keeps 20,000 items, 1,000 interned strings and 8 MB of arrays. With the argument "gc" it then collects. */
public class Hoard {
    static class Item {
        long value;
    }

    static final Item[] items = new Item[20_000];
    static final String[] interned = new String[1_000];
    static final byte[][] blocks = new byte[128][];

    public static void main(String[] args) throws InterruptedException {
        for (int i = 0; i < items.length; i++) items[i] = new Item();
        for (int i = 0; i < interned.length; i++) interned[i] = ("hoard-" + i).intern();
        for (int i = 0; i < blocks.length; i++) blocks[i] = new byte[64 << 10];
        if (args.length > 0) System.gc();
        Idle.ready();
    }
}
