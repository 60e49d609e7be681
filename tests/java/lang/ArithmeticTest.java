/** Every arithmetic, conversion and comparison bytecode, on edge values, with variable and constant operands. */
public class ArithmeticTest {
    static final int[] INTS = {0, 1, -1, 2, 7, -7, 31, 32, 33, 128, 255, 32768, 65536, Integer.MAX_VALUE, Integer.MIN_VALUE};
    static final long[] LONGS = {0, 1, -1, 3, -9, 63, 64, 65, 1L << 31, 1L << 32, (1L << 53) + 1, Long.MAX_VALUE, Long.MIN_VALUE};
    static final double[] REALS = {0.0, -0.0, 1, -1.5, 0.1, 2.5, 3e9, -3e9, 1e19, -1e19, 1e300, Double.MIN_VALUE,
        Float.MIN_VALUE, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};

    static void show(String title, long... values) {
        StringBuilder line = new StringBuilder(title);
        for (long value : values)
            line.append(' ').append(value);
        System.out.println(line);
    }

    static long bits(double value) {
        return Double.doubleToLongBits(value);
    }

    static int mask(boolean... answers) {
        int mask = 0;
        for (boolean answer : answers)
            mask = mask * 2 + (answer ? 1 : 0);
        return mask;
    }

    static void ints(int a) {
        show("int", a, -a, ~a, (byte) a, (char) a, (short) a, bits((float) a), bits(a), a + 1, 100000 - a, a * -3,
                a / -1, a % -1, a / 8, a % 8, a & 0xff, a | -256, a << 33, a >> 31, a >>> 1,
                mask(a == 0, a != 0, a < 0, a <= 0, a > 0, a >= 0, a < 32, 32 < a, a == -7, a >= 65536));
        for (int b : INTS)
            show(" with", a + b, a - b, a * b, b == 0 ? 0 : a / b, b == 0 ? 0 : a % b, a & b, a | b, a ^ b, a << b,
                    a >> b, a >>> b, mask(a == b, a != b, a < b, a <= b, a > b, a >= b));
        int before = a++ + a++;
        a += 30000;
        show(" stepped", before, a - (a = 5) + a, a);
    }

    static void longs(long a) {
        show("long", a, -a, (int) a, bits((float) a), bits((double) a), a + 1, a / -1, a % -1, a & 0xffffffffL,
                a << 65, a >> 63, a >>> 32, a * 0x100000001L, mask(a == 0, a < 0, a > 1L << 31));
        for (long b : LONGS)
            show(" with", a + b, a - b, a * b, b == 0 ? 0 : a / b, b == 0 ? 0 : a % b, a & b, a | b, a ^ b, a << b,
                    a >> b, a >>> b, mask(a == b, a != b, a < b, a <= b, a > b, a >= b));
    }

    static void doubles(double a) {
        show("double", bits(-a), (int) a, (long) a, bits((float) a), bits(Math.sqrt(a)), bits(Math.abs(a)), bits(Math.floor(a)));
        for (double b : REALS)
            show(" with", bits(a + b), bits(a - b), bits(a * b), bits(a / b), bits(a % b), bits(a * b + a), bits(Math.min(a, b)),
                    bits(Math.max(a, b)), mask(a == b, a != b, a < b, a <= b, a > b, a >= b, !(a < b), !(a >= b)));
    }

    static void floats(float a) {
        show("float", bits(-a), (int) a, (long) a);
        for (double wide : REALS) {
            float b = (float) wide;
            show(" with", bits(a + b), bits(a - b), bits(a * b), bits(a / b), bits(a % b),
                    mask(a == b, a != b, a < b, a <= b, a > b, a >= b, !(a < b), !(a >= b)));
        }
    }

    public static void main(String[] args) {
        for (int a : INTS)
            ints(a);
        for (long a : LONGS)
            longs(a);
        for (double a : REALS) {
            doubles(a);
            floats((float) a);
        }
    }
}
