import java.util.Arrays;

/** Switches, loops, finally, and the expressions that make javac shuffle the operand stack. */
public class ControlFlowTest {
    static long sharedLong;
    long wide;
    int narrow;

    static int dense(int key) {
        switch (key) {
            case -1: return 10;
            case 0: key += 5;
            case 1: return key;
            case 3: return 13;
            default: return -1;
        }
    }

    static int sparse(int key) {
        return switch (key) {
            case Integer.MIN_VALUE -> 1;
            case -1000, 3 -> 2;
            case 1 << 20 -> 3;
            case Integer.MAX_VALUE -> 4;
            default -> 0;
        };
    }

    static int named(String key) {
        return switch (key) {
            case "Aa" -> 1;
            case "BB" -> 2; // the same hash code
            default -> 0;
        };
    }

    @SuppressWarnings("finally")
    static int overruled(StringBuilder log) {
        int value = 1;
        for (int i = 0; ; i++) {
            try {
                try {
                    value *= 3;
                    if (i == 1)
                        throw new IllegalStateException();
                    return value;
                } finally {
                    log.append(value++).append(' ');
                }
            } finally {
                if (i < 2)
                    continue;
            }
        }
    }

    static double many(byte a, long b, float c, double d, Object e, short f, long g, char h, double i, boolean j, int k) {
        return a + b + c + d + e.hashCode() + f + g + h + i + (j ? k : -k);
    }

    public static void main(String[] args) {
        for (int key : new int[] {Integer.MIN_VALUE, -1000, -2, -1, 0, 1, 2, 3, 4, 1 << 20, Integer.MAX_VALUE})
            System.out.println(dense(key) * 100 + sparse(key));
        System.out.println(named("Aa") * 100 + named("BB") * 10 + named("C#"));
        StringBuilder log = new StringBuilder();
        System.out.println(overruled(log));
        System.out.println(log);

        ControlFlowTest self = new ControlFlowTest();
        long[] longs = {1, 2, 3};
        int[] ints = {2, 0, 1};
        int i = 0;
        longs[i++] = longs[i++] += self.wide = sharedLong = longs[i]++ << 33;
        ints[ints[0]] = ints[0] = self.narrow++ + ints[i]--;
        ints[i] = i = 0;
        System.out.println(Arrays.toString(longs).concat(Arrays.toString(ints)));
        System.out.println(self.wide-- + sharedLong++ + self.narrow + (i > 0 ? i++ : --i) * i);

        int a = 1, b = 2;
        outer:
        for (int row = 0; row < 9; row++) {
            for (int column = 0; column < 9; column++) {
                a = b + (b = a);
                if (column > row)
                    continue outer;
                if (row * column == 30)
                    break outer;
            }
        }
        System.out.println(a ^ b);
        System.out.println(many((byte) -1, 1L << 40, 0.5f, 0.25, "x", (short) -2, -3, '\uffff', 1e3, true, 7));
    }
}
