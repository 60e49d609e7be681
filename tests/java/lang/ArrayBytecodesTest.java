import java.util.Arrays;

/** Arrays of each type: loads, stores, copies, clones and their classes. */
public class ArrayBytecodesTest {
    public static void main(String[] args) {
        Object[] arrays = {new boolean[] {true, false, true}, new byte[] {-128, 127, 1}, new char[] {'a', '\uffff', 'c'},
            new short[] {-32768, 2, 3}, new int[] {-1, 2, 3}, new long[] {1L << 40, 2, 3}, new float[] {0.5f, 2, 3},
            new double[] {-0.0, 2, 3}, new String[] {"a", null, "c"}, new int[2][1][], new long[2][0][5]};
        System.out.println(Arrays.deepToString(arrays));
        for (Object array : arrays) {
            System.arraycopy(array, 0, array, 1, java.lang.reflect.Array.getLength(array) - 1);
            System.out.println(array.getClass().getName());
            System.out.println(array instanceof Object[] ? "references" : array instanceof int[] ? "ints" : "others");
            System.out.println(array instanceof Cloneable[] || array instanceof Comparable<?>[]);
        }
        System.out.println(Arrays.deepToString(arrays.clone()));
        System.out.println(((byte[]) arrays[1])[0] + ((char[]) arrays[2])[2] + ((short[]) arrays[3])[0]);

        String[] partial = new String[3];
        try {
            System.arraycopy(new Object[] {"kept", 1, "lost"}, 0, partial, 0, 3);
        } catch (ArrayStoreException e) {
            System.out.println(Arrays.toString(partial));
        }

        int[][] rows = new int[300][];
        for (int i = 0; i < 30_000; i++)
            rows[i * 7 % rows.length] = new int[] {i, i % 11};
        System.out.println(Arrays.deepHashCode(rows));
    }
}
