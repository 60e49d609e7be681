import java.util.HashMap;
import java.util.SplittableRandom;

/** Workloads for the collector. Usage: Pauses garbage|graph|cache, or Pauses list|tree|array MEGABYTES */
public class Pauses {
    static final class Node {
        Node left, right, other;
        long value;

        Node(Node left, Node right) {
            this.left = left;
            this.right = right;
        }
    }

    static final int NODE_BYTES = 32;
    static final int ROUNDS = 4;
    static final SplittableRandom random = new SplittableRandom(1);
    static Object kept;

    static Node tree(int nodes) {
        return nodes == 0 ? null : new Node(tree(nodes / 2), tree((nodes - 1) / 2));
    }

    /** Requests that each live for a moment. */
    static void garbage() {
        Object[] inFlight = new Object[2000];
        kept = inFlight;
        for (int round = 0; round < ROUNDS; round++) {
            for (int i = 0; i < 1_000_000; i++)
                inFlight[i % inFlight.length] = new Object[] {tree(7), new byte[random.nextInt(600)]};
            System.gc();
        }
    }

    /** 400 MB of small trees that also point at each other, some of which are replaced. */
    static void graph() {
        Node[] trees = new Node[(400 << 20) / NODE_BYTES / 15];
        kept = trees;
        Node[] hubs = new Node[trees.length];
        for (int i = 0; i < trees.length; i++) {
            hubs[i] = tree(1);
            trees[i] = linked(tree(14), hubs, i + 1);
        }
        for (int round = 0; round < ROUNDS; round++) {
            for (int i = 0; i < trees.length / 4; i++)
                trees[random.nextInt(trees.length)] = linked(tree(14), hubs, hubs.length);
            System.gc();
        }
    }

    static Node linked(Node tree, Node[] hubs, int count) {
        for (Node node = tree; node != null; node = node.left)
            node.other = hubs[random.nextInt(count)];
        return tree;
    }

    /** An old hash map whose values keep being replaced. */
    static void cache() {
        int keys = 1_000_000;
        HashMap<Integer, Object> cache = new HashMap<>();
        kept = cache;
        for (int i = 0; i < keys; i++)
            cache.put(i, Integer.toString(i));
        for (int round = 0; round < ROUNDS; round++) {
            for (int i = 0; i < keys; i++) {
                cache.put(random.nextInt(keys), new Object[] {Integer.toString(i), new byte[24]});
                cache.put(-1, new byte[300]);
            }
            System.gc();
        }
    }

    static Object shape(String name, int nodes) {
        if (name.equals("tree"))
            return tree(nodes);
        if (name.equals("array")) {
            Node[] array = new Node[nodes / 9 * 8];
            for (int i = 0; i < array.length; i++)
                array[i] = new Node(null, null);
            return array;
        }
        Node list = null;
        for (int i = 0; i < nodes; i++)
            list = new Node(list, null);
        return list;
    }

    /** The last collection moves everything, since something old has died below it. */
    static void scale(String name, long megabytes) {
        kept = new byte[(int) (megabytes << 16)];
        System.gc();
        Object live = shape(name, (int) ((megabytes << 20) / NODE_BYTES));
        kept = live;
        System.gc();
    }

    public static void main(String[] args) {
        switch (args[0]) {
            case "garbage" -> garbage();
            case "graph" -> graph();
            case "cache" -> cache();
            default -> scale(args[0], Long.parseLong(args[1]));
        }
        System.out.println(System.getProperty("java.vm.name"));
    }
}
