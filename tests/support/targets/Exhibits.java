import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.*;
import java.util.concurrent.*;

/** Holds objects with known fields, sizes and waste, for tools that read heaps. */
public class Exhibits {
    enum Colour { RED, GREEN }

    static class Person {
        final String name;
        final int age;
        final Colour colour;
        Person friend;

        Person(String name, int age, Colour colour) {
            this.name = name;
            this.age = age;
            this.colour = colour;
        }
    }

    static class Primitives {
        boolean z = true;
        byte b = -2;
        char c = 'é';
        short s = -300;
        int i = 123456789;
        long j = 0x5345435245543634L; // "SECRET64"
        float f = 0.1f;
        double d = -2.5e100;
        Object none;
    }

    /** Each level leaves a gap, which some releases fill and others do not. */
    static class Byte1 { byte a; }
    static class Long2 extends Byte1 { long b; }
    static class Short3 extends Long2 { short c; Object d; }
    static class Byte4 extends Short3 { byte e; }
    static class OnlyLong { long a; }
    static class Int2 extends OnlyLong { int b; }

    static class Link {
        Link next;
    }

    static class Idler extends ArrayList<Object> {
        Idler() {
            super(1000);
        }
    }

    static class Roomy extends ArrayList<Object> {
        Roomy() {
            super(1000);
            add(this);
        }
    }

    static final String HOSTILE = "</script><img src=x onerror=\"throw 1\">\u001b[2J\u0000";
    static final Object[] SHAPES = {new Byte1(), new Long2(), new Short3(), new Byte4(), new OnlyLong(), new Int2()};
    static final Primitives PRIMITIVES = new Primitives();
    static final Person[] PEOPLE = {
        new Person("Ada", 36, Colour.RED), new Person("Zoë 日本 😀", 7, Colour.GREEN), new Person("hunter2-secret", 80, Colour.RED),
    };
    static final Map<String, Object> COLLECTIONS = new LinkedHashMap<>();
    static final List<Object> WASTE = new ArrayList<>();
    static final Link CHAIN = new Link();
    static final Object SHARED = new int[1000];
    static final Object[] LEFT = {SHARED}, RIGHT = {new Object[] {SHARED}};
    static final WeakReference<Object> WEAK = new WeakReference<>(PRIMITIVES);

    static void addCollections() {
        List<String> items = Arrays.asList("a", "b", "c");
        Map<String, Integer> pairs = new TreeMap<>();
        for (String item : items) pairs.put(item, pairs.size());
        ArrayDeque<String> wrapped = new ArrayDeque<>(4);
        for (int i = 0; i < 6; i++) {
            wrapped.add("gone");
            wrapped.remove();
        }
        wrapped.addAll(items);
        Hashtable<Object, Object> properties = new Properties();
        properties.putAll(pairs);
        for (Object collection : new Object[] {
            items, new ArrayList<>(items), new Vector<>(items), new LinkedList<>(items), wrapped,
            new PriorityQueue<>(items), new HashSet<>(items), new LinkedHashSet<>(items), new TreeSet<>(items),
            new CopyOnWriteArrayList<>(items), new CopyOnWriteArraySet<>(items), new ArrayBlockingQueue<>(5, false, items),
            new LinkedBlockingQueue<>(items), new LinkedBlockingDeque<>(items), new PriorityBlockingQueue<>(items),
            new ConcurrentLinkedQueue<>(items), new ConcurrentLinkedDeque<>(items), Collections.unmodifiableList(items),
            Collections.synchronizedMap(pairs), pairs, properties, new HashMap<>(pairs), new LinkedHashMap<>(pairs),
            new Hashtable<>(pairs), new WeakHashMap<>(pairs), new IdentityHashMap<>(pairs), new ConcurrentHashMap<>(pairs),
        }) COLLECTIONS.put((collection instanceof Map ? "map " : "list ") + collection.getClass().getName(), collection);
    }

    static void addWaste() throws Exception {
        for (int i = 0; i < 5000; i++) WASTE.add(new String("a string that is kept many times".toCharArray()));
        for (int i = 0; i < 300; i++) WASTE.add(new long[][] {Arrays.copyOf(new long[] {7, 8, 9}, 100)});
        for (int i = 0; i < 100; i++) Collections.addAll(WASTE, new Idler(), new Roomy());
        URL classes = Exhibits.class.getProtectionDomain().getCodeSource().getLocation();
        try (URLClassLoader closed = new URLClassLoader(new URL[] {classes}, null)) {
            WASTE.add(closed.loadClass("Idle"));
        }
    }

    public static void main(String[] args) throws Exception {
        PEOPLE[0].friend = PEOPLE[1];
        Link link = CHAIN;
        for (int i = 0; i < 1000; i++) link = link.next = new Link();
        addCollections();
        addWaste();
        Thread.currentThread().setName(HOSTILE);
        long[] held = new long[100_000];
        Idle.ready();
        System.out.println(held.length);
    }
}
