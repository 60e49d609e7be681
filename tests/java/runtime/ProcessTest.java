import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.concurrent.SynchronousQueue;
import sun.misc.Signal;
import sun.misc.SignalHandler;

/** Signals, child processes and the ways in which a VM ends. The children are VMs of the same kind. */
// stress: off
public class ProcessTest {
    static void child(String ending) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook ran")));
        System.out.println("ready");
        switch (ending) {
            case "exit" -> System.exit(3);
            case "halt" -> Runtime.getRuntime().halt(4);
            case "throw" -> throw new IllegalStateException();
            case "TERM", "KILL" -> Thread.sleep(Long.MAX_VALUE);
            case "outlived" -> {
                Thread main = Thread.currentThread();
                new Thread(() -> Show.effect("joined main", main::join)).start();
            }
            default -> throw new AssertionError(ending);
        }
    }

    static void runChild(String ending) throws Exception {
        Process process = new ProcessBuilder(ProcessHandle.current().info().command().get(), "-cp",
                System.getProperty("java.class.path"), "ProcessTest", ending).start();
        var output = process.inputReader();
        output.readLine();
        if (ending.equals("TERM"))
            process.toHandle().destroy();
        if (ending.equals("KILL"))
            process.toHandle().destroyForcibly();
        System.out.println(ending + ": " + output.lines().toList() + " " + process.waitFor());
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            child(args[0]);
            return;
        }
        SynchronousQueue<String> handled = new SynchronousQueue<>();
        SignalHandler handler = signal -> Show.effect("", () -> {
            handled.put(signal + " " + signal.getNumber() + " in " + Thread.currentThread().getName());
            Thread.sleep(Long.MAX_VALUE);
        });
        for (String name : new String[] { "USR1", "WINCH", "IO" }) {
            Show.value("earlier handler", () -> Signal.handle(new Signal(name), handler));
            Signal.raise(new Signal(name));
            System.out.println(handled.take());
            Show.value("ours", () -> Signal.handle(new Signal(name), SignalHandler.SIG_IGN) == handler);
        }
        for (String name : new String[] { "QUIT", "SEGV", "KILL", "NOSUCH" })
            Show.value(name, () -> Signal.handle(new Signal(name), handler));

        Pipe pipe = Pipe.open();
        try (Selector selector = Selector.open()) {
            pipe.source().configureBlocking(false).register(selector, SelectionKey.OP_READ);
            Show.value("idle", selector::selectNow);
            pipe.sink().write(ByteBuffer.allocate(1));
            Show.value("readable", selector::select);
        }
        pipe.source().close();
        try {
            pipe.sink().write(ByteBuffer.allocate(1));
        } catch (IOException brokenPipe) {
            System.out.println("survived SIGPIPE");
        }
        for (String ending : new String[] { "exit", "halt", "throw", "TERM", "KILL", "outlived" })
            runChild(ending);
    }
}
