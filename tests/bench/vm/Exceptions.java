/** Exceptions from Java code and from the VM, thrown through finally blocks. */
public class Exceptions {
    static long unwound;

    static int descend(int depth, int kind, int[] values) {
        try {
            if (depth > 0)
                return descend(depth - 1, kind, values) + 1;
            return switch (kind) {
                case 0 -> values[kind - 1];
                case 1 -> kind / values[0];
                case 2 -> Integer.parseInt("x");
                default -> throw new IllegalStateException("kind " + kind);
            };
        } finally {
            unwound++;
        }
    }

    public static void main(String[] args) {
        long caught = 0;
        for (int i = 0; i < 300_000; i++) {
            try {
                descend(i % 10, i % 4, new int[1]);
            } catch (RuntimeException e) {
                caught += e.getClass().getName().length();
            }
        }
        System.out.println(caught + " " + unwound);
    }
}
