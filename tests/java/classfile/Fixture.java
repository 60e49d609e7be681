package classfile;

import java.lang.invoke.*;
import java.lang.reflect.InvocationTargetException;
import java.util.*;
import java.util.concurrent.Callable;

/** A loader of assembled classes, which looks at its own before it asks its parent. */
class Fixture extends ClassLoader {
    private final Map<String, byte[]> files = new HashMap<>();

    Fixture(String name, ClassLoader parent, Assembler... classes) {
        super(name, parent);
        for (Assembler type : classes) {
            files.put(type.name.replace('/', '.'), type.bytes());
        }
    }

    Fixture(Assembler... classes) {
        this("fixture", Fixture.class.getClassLoader(), classes);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) {
            return loaded;
        }
        return files.containsKey(name) ? define(name, files.get(name)) : super.loadClass(name, resolve);
    }

    Class<?> define(String name, byte[] bytes) {
        return defineClass(name, bytes, 0, bytes.length);
    }

    Object run(String className) throws Exception {
        // Unlike Class.getMethod, this loads no class that another method names.
        Class<?> type = Class.forName(className, true, this);
        try {
            return MethodHandles.publicLookup().findStatic(type, "run", MethodType.methodType(Object.class)).invoke();
        } catch (Throwable e) {
            throw new InvocationTargetException(e);
        }
    }

    /** Runs the first class twice, since an error must come again, and a result must not change. */
    static void check(String title, Assembler... classes) {
        Fixture fixture = new Fixture(classes);
        twice(title, () -> fixture.run(classes[0].name.replace('/', '.')));
    }

    static void twice(String title, Callable<Object> action) {
        String first = outcome(action), second = outcome(action);
        System.out.println(title + ": " + first + (first.equals(second) ? "" : "\n    then: " + second));
    }

    static String outcome(Callable<Object> action) {
        try {
            return String.valueOf(action.call());
        } catch (InvocationTargetException e) {
            return describe(e.getCause());
        } catch (Throwable e) {
            return describe(e);
        }
    }

    /** The first line of each message, without addresses and hash codes. */
    static String describe(Throwable thrown) {
        String line = thrown.toString().lines().findFirst().orElseThrow().replaceAll("(@|0x)+[0-9a-f]{4,}", "@");
        return thrown.getCause() == null ? line : line + " <- " + describe(thrown.getCause());
    }
}
