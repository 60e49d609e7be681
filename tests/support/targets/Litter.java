import java.util.ArrayList;
import java.util.List;

/**
 * Makes garbage, keeps a little, and collects once. Before that, "hoard" keeps ever more until memory runs out,
 * and "list" keeps 48 MB of small objects.
 */
public class Litter {
    static final List<Object> kept = new ArrayList<>();
    static Object[] chain;
    static Object garbage;

    public static void main(String[] args) {
        if (args.length > 0 && args[0].equals("hoard"))
            hoard();
        for (int i = 0; args.length > 0 && args[0].equals("list") && i < 2_000_000; i++)
            chain = new Object[] {chain};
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
