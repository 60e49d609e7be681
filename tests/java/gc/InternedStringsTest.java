// flags: -XX:StringTableSize=128 -Xmx64m
// stress: 9973
import java.lang.ref.WeakReference;
import java.util.stream.IntStream;

public class InternedStringsTest {
    static String joined(String head, String tail) {
        return new StringBuilder(head).append(tail).toString();
    }

    static void literalsAreLazy() {
        String early = joined("made before ", "its literal");
        System.out.println((early.intern() == early) + " " + (early == "made before its literal"));
        String literal = "literal first \u20ac\u0000\u00e9";
        String late = joined("literal first ", "\u20ac\u0000\u00e9");
        System.out.println((late.intern() == late) + " " + (late.intern() == literal));
    }

    static void codersDoNotCollide() {
        String wide = String.valueOf('\u4142').intern();
        System.out.println(wide.length() + " " + joined("B", "A").intern().length());
    }

    static void deadEntriesGo() {
        var entry = new WeakReference<>(joined("short ", "lived").intern());
        System.gc();
        String again = joined("short ", "lived");
        System.out.println(entry.get() + " " + (again.intern() == again));
    }

    static void threadsAgreeWhileTheTableGrows() throws InterruptedException {
        String[][] seen = new String[4][20000];
        Thread[] threads = new Thread[seen.length];
        for (int t = 0; t < threads.length; t++) {
            String[] mine = seen[t];
            threads[t] = new Thread(() -> {
                for (int i = 0; i < mine.length; i++) {
                    mine[i] = Integer.toString(i, 36).intern();
                    Integer.toString(-i).intern();
                }
            });
            threads[t].start();
        }
        for (Thread thread : threads)
            thread.join();
        System.gc();
        for (String[] other : seen)
            System.out.println(IntStream.range(0, other.length)
                .filter(i -> other[i] == Integer.toString(i, 36).intern())
                .count());
    }

    public static void main(String[] args) throws InterruptedException {
        literalsAreLazy();
        codersDoNotCollide();
        deadEntriesGo();
        threadsAgreeWhileTheTableGrows();
    }
}
