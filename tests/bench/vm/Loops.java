/** Array loops with no calls: a sieve, an edit distance and a matrix product. */
public class Loops {
    static int primesBelow(int limit) {
        boolean[] composite = new boolean[limit];
        int count = 0;
        for (int i = 2; i < limit; i++) {
            if (composite[i])
                continue;
            count++;
            for (int multiple = i + i; multiple < limit; multiple += i)
                composite[multiple] = true;
        }
        return count;
    }

    static int editDistance(char[] from, char[] to) {
        int[] row = new int[to.length + 1];
        for (int j = 0; j < row.length; j++)
            row[j] = j;
        for (char c : from) {
            int diagonal = row[0]++;
            for (int j = 1; j < row.length; j++) {
                int step = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
                int swap = c == to[j - 1] ? diagonal : diagonal + 1;
                diagonal = row[j];
                row[j] = swap < step ? swap : step;
            }
        }
        return row[to.length];
    }

    static long squareTrace(int size) {
        long[][] matrix = new long[size][size], square = new long[size][size];
        for (int i = 0; i < size * size; i++)
            matrix[i / size][i % size] = i ^ i >> 3;
        long trace = 0;
        for (int i = 0; i < size; i++) {
            for (int j = 0; j < size; j++)
                for (int k = 0; k < size; k++)
                    square[i][j] += matrix[i][k] * matrix[k][j];
            trace += square[i][i];
        }
        return trace;
    }

    public static void main(String[] args) {
        System.out.println(primesBelow(15_000_000));
        System.out.println(editDistance("kitten".repeat(600).toCharArray(), "sitting".repeat(600).toCharArray()));
        System.out.println(squareTrace(300));
    }
}
