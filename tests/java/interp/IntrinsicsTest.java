// stress: 20011
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import java.util.concurrent.Callable;

/** The library methods that are written in C, on seeded inputs that include the cases they hand back to Java. */
public class IntrinsicsTest {
    static final Random random = new Random(1);

    static void show(String title, int rounds, Callable<Object> step) {
        long hash = 0;
        for (int i = 0; i < rounds; i++) {
            Object result;
            try {
                result = step.call();
            } catch (Exception thrown) {
                result = thrown + " " + thrown.getStackTrace()[0];
            }
            hash = hash * 1_000_003 + Arrays.deepToString(new Object[] { result }).hashCode();
        }
        System.out.println(title + " " + hash);
    }

    static String text() {
        String alphabet = new String[] { "ab", "ab\0\u00e9\u00ff", "ab\u0100\uffff" }[random.nextInt(3)];
        char[] chars = new char[random.nextInt(4) == 0 ? random.nextInt(150) : random.nextInt(4)];
        for (int i = 0; i < chars.length; i++)
            chars[i] = alphabet.charAt(random.nextInt(random.nextInt(8) == 0 ? alphabet.length() : 2));
        return new String(chars);
    }

    static int index() {
        return random.nextInt(14) - 2;
    }

    static BigInteger number() {
        return new BigInteger(1 + random.nextInt(1500), random).subtract(BigInteger.TEN);
    }

    static void strings() {
        show("compare", 1500, () -> {
            String a = text(), b = random.nextBoolean() ? text() : a + text();
            return new Object[] { a.equals(b), a.compareTo(b), b.compareTo(a), a.hashCode() };
        });
        show("search", 1500, () -> {
            String a = text();
            int ch = new int[] { 'a', 'b', 0, 0xff, 0x100, -1 }[random.nextInt(6)];
            return new int[] { a.indexOf(ch, index()), a.lastIndexOf(ch, index()), a.indexOf(text(), index()) };
        });
        show("recode", 700, () -> {
            String a = text();
            byte[] utf8 = a.getBytes(StandardCharsets.UTF_8);
            return new Object[] { utf8, new String(utf8, StandardCharsets.UTF_8), a.toCharArray(), a.concat("\u4e2d").substring(0, a.length()),
                StandardCharsets.ISO_8859_1.encode(a).array(), StandardCharsets.US_ASCII.encode(a).array() };
        });
    }

    static void arrays() {
        show("fill", 600, () -> {
            Object[] objects = random.nextBoolean() ? new String[9] : new Integer[9];
            long[] longs = new long[9];
            char[] chars = new char[9];
            float[] floats = new float[3];
            Arrays.fill(floats, -1.5f);
            Arrays.fill(longs, 1, 7, -3L << 40);
            Arrays.fill(chars, index(), index(), '\ufffe');
            Arrays.fill(objects, 2, 4, random.nextBoolean() ? "x" : null);
            return new Object[] { objects.clone(), longs.clone(), chars, floats };
        });
        show("mismatch", 600, () -> {
            char[] a = text().toCharArray(), b = Arrays.copyOf(a, a.length + random.nextInt(2));
            b[random.nextInt(b.length + 1) % Math.max(b.length, 1)] ^= random.nextInt(2) << 9;
            return new int[] { Arrays.mismatch(a, b), Arrays.compare(a, b) };
        });
        show("copy", 900, () -> {
            Object[] arrays = { new int[] { 1, 2, 3, 4, 5, 6 }, new String[] { "a", null, "b" }, new Object[] { "c", 1, "d", 2 }, "no", null };
            Object to = arrays[random.nextInt(5)];
            System.arraycopy(arrays[random.nextInt(5)], index() / 4 - random.nextInt(9) / 8, to, index() / 3, index() / 2);
            return to;
        });
    }

    static void numbers() {
        show("big", 150, () -> {
            BigInteger a = number(), b = number();
            return new Object[] { a.multiply(b), a.pow(2), a.modPow(BigInteger.valueOf(65537), b.abs().setBit(0)) };
        });
        double[] edges = { 0, -0.0, 1, -1, 0.5, -2.5, 3, 1e300, Double.MIN_VALUE, Double.NaN, 1 / 0.0, -1 / 0.0 };
        for (double x : edges) {
            /* The last digit of a transcendental function is the implementation's own. */
            System.out.println(Arrays.toString(new float[] { (float) Math.sin(x % 10), (float) Math.cos(x % 10), (float) Math.tan(x % 10),
                (float) Math.log(x), (float) Math.exp(x) }) + " " + Math.floor(x) + " " + Math.ceil(x) + " " + Math.rint(x) + " " + Math.sqrt(x));
            for (double y : edges)
                System.out.print((float) Math.pow(x, y) + " " + Math.fma(x, y, 0.1) + " " + Math.fma((float) x, (float) y, 0.1f) + " ");
            System.out.println();
        }
        System.out.println("a huge angle: " + (Math.abs(Math.tan(0x1.f19e5d71b26bap85) / 0x1.c2536a9119dd2p55 - 1) < 4e-16));
        show("squares", 30000, () -> Math.pow(1.0 / (1 + random.nextInt(100_000)), 2));
        show("bits", 3000, () -> {
            long x = random.nextLong() >> random.nextInt(64) << random.nextInt(64);
            int i = (int) x, n = random.nextInt();
            return new long[] { Long.numberOfLeadingZeros(x), Long.numberOfTrailingZeros(x), Long.bitCount(x), Long.reverseBytes(x),
                Long.rotateLeft(x, n), Integer.numberOfLeadingZeros(i), Integer.numberOfTrailingZeros(i), Integer.bitCount(i),
                Integer.reverseBytes(i), Integer.rotateLeft(i, n), Math.min(i, n), Math.max(i, 5), Math.multiplyHigh(x, n),
                Double.doubleToRawLongBits(Math.abs((double) x)), Float.floatToRawIntBits(Float.intBitsToFloat(i >>> 2)) };
        });
    }

    public static void main(String[] args) {
        strings();
        arrays();
        numbers();
        for (String algorithm : new String[] { "MD5", "SHA-1", "SHA-224", "SHA-256", "SHA-384", "SHA-512" })
            show(algorithm, 20, () -> HexFormat.of().formatHex(MessageDigest.getInstance(algorithm).digest(text().repeat(9).getBytes())));
    }
}
