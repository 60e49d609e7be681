// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: -XX:+IgnoreUnrecognizedVMOptions -XX:-OptimizeHotMethods
// stress: off
/** The same programs on their first translation alone. */
public class RandomUnoptimizedTest {
    public static void main(String[] args) throws Exception {
        RandomPrograms.run(0, 60);
    }
}
