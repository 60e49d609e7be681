import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.spi.ToolProvider;

/** Runs one of the JDK's tools several times. Usage: Tool NAME ROUNDS ARGUMENT... */
public class Tool {
    public static void main(String[] args) {
        ToolProvider tool = ToolProvider.findFirst(args[0]).orElseThrow();
        for (int round = Integer.parseInt(args[1]); round > 0; round--) {
            StringWriter text = new StringWriter();
            PrintWriter out = new PrintWriter(text);
            if (tool.run(out, out, Arrays.copyOfRange(args, 2, args.length)) != 0)
                throw new AssertionError(text);
        }
        System.out.println("done");
    }
}
