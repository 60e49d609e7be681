import java.io.PrintWriter;
import java.lang.reflect.Method;
import java.util.Arrays;

/** Runs the Eclipse compiler several times. Usage: Ecj ROUNDS ARGUMENT... */
public class Ecj {
    public static void main(String[] args) throws Exception {
        Method compile = Class.forName("org.eclipse.jdt.core.compiler.batch.BatchCompiler").getMethod("compile",
                String[].class, PrintWriter.class, PrintWriter.class,
                Class.forName("org.eclipse.jdt.core.compiler.CompilationProgress"));
        PrintWriter out = new PrintWriter(System.err, true);
        for (int round = Integer.parseInt(args[0]); round > 0; round--)
            if (!(Boolean) compile.invoke(null, Arrays.copyOfRange(args, 1, args.length), out, out, null))
                throw new AssertionError("the sources do not compile");
        System.out.println("done");
    }
}
