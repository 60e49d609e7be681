// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
package classfile;

import static classfile.Assembler.type;

import java.util.*;
import java.util.concurrent.*;

/** Threads that define, link and drop classes at once. Argument: the number of rounds. */
public class ParallelLoadingTest {
    static final int THREADS = 4;

    /** Takes no lock, so that its threads meet inside the VM. The losers of a definition take the winner's. */
    static class Racing extends ClassLoader {
        static {
            registerAsParallelCapable();
        }

        private final Map<String, byte[]> files = new HashMap<>();

        Racing(Assembler... classes) {
            for (Assembler type : classes) {
                files.put(type.name, type.bytes());
            }
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            byte[] bytes = files.get(name);
            try {
                return bytes == null ? Class.forName(name) : defineClass(name, bytes, 0, bytes.length);
            } catch (LinkageError e) {
                return Optional.<Class<?>>ofNullable(findLoadedClass(name)).orElseThrow(() -> e);
            }
        }
    }

    /** The names differ from round to round, so that symbols are made and freed too. */
    static Racing newLoader(int round) {
        String base = "Base" + round, method = "m" + round;
        return new Racing(
            type("public Main : " + base + " Face").constructor().teller("public " + method)
                .run(LinkageTest.make("Main") + "invokeinterface Face " + method + LinkageTest.GIVES + "areturn"),
            type(base).constructor(), type("interface Face").teller("public " + method),
            type("Egg : Hen"), type("Hen : Egg"));
    }

    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(THREADS);
        Set<String> outcomes = new TreeSet<>();
        for (int round = args.length > 0 ? Integer.parseInt(args[0]) : 200; round > 0; round--) {
            Racing loader = newLoader(round);
            CyclicBarrier together = new CyclicBarrier(THREADS);
            List<Callable<String>> racers = new ArrayList<>();
            for (int i = 0; i < THREADS; i++) {
                String circular = i % 2 == 0 ? "Egg" : "Hen";
                racers.add(() -> {
                    together.await();
                    return loader.loadClass("Main").getMethod("run").invoke(null)
                        + " " + Fixture.outcome(() -> loader.loadClass(circular)).split(":")[0];
                });
            }
            for (Future<String> outcome : pool.invokeAll(racers)) {
                outcomes.add(outcome.get());
            }
            if (round % 50 == 0) {
                System.gc();
            }
        }
        pool.shutdown();
        System.out.println(outcomes);
    }
}
