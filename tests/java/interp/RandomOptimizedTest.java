// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: -XX:+IgnoreUnrecognizedVMOptions -XX:HotMethodThreshold=5
// stress: 1999
/** Random programs, translated again as soon as they have a profile. Arguments: the first seed and a count. */
public class RandomOptimizedTest {
    public static void main(String[] args) throws Exception {
        RandomPrograms.run(args.length > 0 ? Integer.parseInt(args[0]) : 0, args.length > 1 ? Integer.parseInt(args[1]) : 60);
    }
}
