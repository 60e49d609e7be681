import static java.lang.StackWalker.Option.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.security.*;
import java.util.List;
import java.util.PropertyPermission;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

/** StackWalker, caller-sensitive methods and the security manager, which all read the stack. */
// flags: -Djava.security.manager=allow
// long-stress: 31
public class CallersTest {
    static class Inner {
        static Class<?> caller() { return StackWalker.getInstance(RETAIN_CLASS_REFERENCE).getCallerClass(); }
    }

    /** Loaded again in a domain with no permissions. */
    public static class Untrusted implements Callable<Object> {
        public static Callable<?> task;
        @Override public Object call() throws Exception { return task.call(); }
    }

    static List<String> frames(StackWalker.Option... options) {
        return StackWalker.getInstance(Set.of(options)).walk(s -> s.map(StackWalker.StackFrame::getMethodName).toList());
    }

    static Object nested(int depth, Callable<?> code) throws Exception {
        return depth == 0 ? code.call() : nested(depth - 1, code);
    }

    static void walking() throws Throwable {
        Show.value("frames", () -> StackWalker.getInstance(RETAIN_CLASS_REFERENCE).walk(s -> s.map(f -> List.of(
                f.toStackTraceElement(), f.getByteCodeIndex(), f.getMethodType(), f.getDeclaringClass())).toList()));
        Show.value("many batches", () -> nested(700, () -> frames().size()));
        var frames = CallersTest.class.getDeclaredMethod("frames", StackWalker.Option[].class);
        Show.value("reflected", () -> frames.invoke(null, (Object) new StackWalker.Option[0]));
        Show.value("shown", () -> frames.invoke(null, (Object) new StackWalker.Option[] { SHOW_REFLECT_FRAMES }));
        Show.value("hidden", () -> frames(SHOW_HIDDEN_FRAMES));
        Show.value("closed", () -> StackWalker.getInstance().walk(s -> s).count());
        Show.value("caller", Inner::caller);
        Show.value("reflective caller", () -> Inner.class.getDeclaredMethod("caller").invoke(null));
        System.out.println(MethodHandles.lookup().findStatic(Inner.class, "caller", MethodType.methodType(Class.class)).invoke());
        Show.value("lookup", () -> MethodHandles.class.getMethod("lookup").invoke(null));

        Thread sleeper = new Thread(() -> Show.effect("sleeper", () -> Thread.sleep(Long.MAX_VALUE)));
        sleeper.start();
        Show.await(() -> sleeper.getState() == Thread.State.TIMED_WAITING);
        Show.value("other thread", () -> Stream.of(sleeper.getStackTrace()).map(StackTraceElement::getMethodName).toList());
        Show.value("all threads", () -> Thread.getAllStackTraces().get(sleeper)[0].getMethodName());
        sleeper.interrupt();
        sleeper.join();
        Show.value("ended thread", sleeper::getStackTrace);
    }

    static void security() throws Exception {
        byte[] bytes = CallersTest.class.getResourceAsStream("CallersTest$Untrusted.class").readAllBytes();
        ProtectionDomain poor = new ProtectionDomain(null, new Permissions());
        Class<?> untrusted = new ClassLoader() {
            Class<?> define() { return defineClass(null, bytes, 0, bytes.length, poor); }
        }.define();
        Callable<?> gate = (Callable<?>) untrusted.getConstructor().newInstance();
        Policy.setPolicy(new Policy() {
            @Override public boolean implies(ProtectionDomain domain, Permission permission) { return true; }
        });
        var manager = new SecurityManager() {
            Object context() { return Stream.of(getClassContext()).filter(c -> !c.isHidden()).toList(); }
        };
        System.setSecurityManager(manager);
        Show.value("context", manager::context);
        Show.value("providers in restricted packages", () -> Security.getProviders().length);

        PrivilegedAction<String> read = () -> System.getProperty("file.separator");
        AccessControlContext restricted = new AccessControlContext(new ProtectionDomain[] { poor });
        List<Callable<?>> tasks = List.of(read::run, () -> AccessController.doPrivileged(read),
                () -> AccessController.doPrivileged((PrivilegedExceptionAction<String>) read::run),
                () -> AccessController.doPrivileged(read, restricted),
                () -> AccessController.doPrivileged(read, null, new PropertyPermission("file.*", "read")),
                () -> AccessController.doPrivileged(read, null, new PropertyPermission("other", "read")), () -> {
                    FutureTask<String> inherited = new FutureTask<>(read::run);
                    new Thread(inherited).start();
                    return inherited.get();
                });
        for (Callable<?> task : tasks) {
            untrusted.getField("task").set(null, task);
            Show.value("trusted", task);
            Show.value("untrusted", gate);
        }
        int denied = 0;
        for (int i = 0; i < 30_000; i++) {
            try {
                AccessController.doPrivileged(read, i % 1000 == 0 ? restricted : null);
            } catch (AccessControlException expected) {
                denied++;
            }
        }
        System.out.println("denied in hot code: " + denied);
    }

    public static void main(String[] args) throws Throwable {
        walking();
        security();
    }
}
