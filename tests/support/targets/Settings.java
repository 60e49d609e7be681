import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.util.Comparator;

/** Prints what the command line led to: "pools", "arguments", "assertions", "processors", or a property. */
public class Settings {
    public static void main(String[] args) {
        for (String what : args) {
            if (what.equals("pools"))
                ManagementFactory.getMemoryPoolMXBeans().stream()
                    .filter(pool -> pool.getType() == MemoryType.HEAP)
                    .sorted(Comparator.comparing(MemoryPoolMXBean::getName))
                    .forEach(pool -> System.out.println(
                        pool.getName() + " " + pool.getUsage().getInit() + " " + pool.getUsage().getMax()));
            else if (what.equals("arguments"))
                System.out.println(ManagementFactory.getRuntimeMXBean().getInputArguments());
            else if (what.equals("assertions"))
                System.out.println(Settings.class.desiredAssertionStatus() + " "
                                   + java.util.Map.class.desiredAssertionStatus() + " "
                                   + java.util.zip.CRC32.class.desiredAssertionStatus());
            else if (what.equals("processors"))
                System.out.println(Runtime.getRuntime().availableProcessors());
            else
                System.out.println(what + "=" + System.getProperty(what));
        }
    }
}
