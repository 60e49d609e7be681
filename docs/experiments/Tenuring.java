/** Keeps one 200 KB array while garbage forces young collections. */
public class Tenuring {
    static byte[] kept, garbage;

    public static void main(String[] args) {
        System.gc(); // moves what start-up made to the old generation
        kept = new byte[200_000];
        for (int i = 0; i < 290; i++)
            garbage = new byte[100_000];
    }
}
