/** Keeps as many megabytes as the argument says, in nodes of 24 bytes with an array of 104 each. */
public class Ballast {
    static class Node {
        Node next;
        final byte[] payload = new byte[88];
    }

    static final Node[] lists = new Node[1 << 16];

    public static void main(String[] args) throws InterruptedException {
        for (long i = Long.parseLong(args[0]) << 20 >> 7; i > 0; i--) {
            Node node = new Node();
            node.next = lists[(int) i % lists.length];
            lists[(int) i % lists.length] = node;
        }
        Idle.ready();
    }
}
