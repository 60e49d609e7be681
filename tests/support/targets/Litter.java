import java.util.ArrayList;
import java.util.List;

/** Makes garbage, keeps a little, and collects once. With "hoard" it keeps ever more until memory runs out. */
public class Litter {
    static final List<Object> kept = new ArrayList<>();
    static Object[] chain;
    static Object garbage;

    public static void main(String[] args) {
        if (args.length > 0)
            hoard();
        for (int i = 0; i < 3000; i++) {
            garbage = new byte[10_000];
            if (i % 100 == 0)
                kept.add(garbage);
        }
        System.gc();
        System.out.println("done " + System.getProperty("java.vm.name"));
    }

    static void hoard() {
        try {
            for (int i = 0;; i++) {
                garbage = new byte[200];
                if (i % 4 == 0)
                    chain = new Object[] {chain};
            }
        } catch (OutOfMemoryError e) {
            chain = null;
            System.out.println(e.getMessage());
        }
    }
}
