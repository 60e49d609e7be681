import java.lang.annotation.*;
import java.util.*;

/** Has every attribute that javac writes, and every form of instruction. */
@Deprecated(since = "9")
@Every(b = 1, c = 'x', s = "q\"\n", e = ElementType.TYPE, k = int[].class, n = @Deprecated, a = {1L, 2L}, z = true,
       f = 1f, d = 2, h = 3)
public abstract sealed class Sample<@Use X extends Number & @Use Comparable<X>> extends @Use ArrayList<X>
    implements Runnable, Cloneable permits Sample.Leaf {
    static final char NEWLINE = '\n';
    static final float REAL = 1e10f;
    static final double NEAR_A_TIE = 1e126, SMALL = 0.002, LEAST = Double.MIN_VALUE, NONE = Double.NaN;
    static final boolean YES = true;
    static final String TEXT = "é\t'\"\uD83D\uDE00\0";
    protected volatile Map<@Use(2) ? extends X, int @Use []> map;

    static final class Leaf extends Sample<Integer> {
        public synchronized native void run();
    }

    record Pair<Y>(@Use int first, @Deprecated List<? super Y> second) {}

    static {
        System.gc();
    }

    <E extends Exception> void work(@Use Sample<X> this, @Deprecated int key, final String... rest) throws @Use E, Error {
        @Use long count = 5;
        try {
            switch (key) {
                case 1: case 2: case 3: key += 1000;
            }
            switch (key) {
                case 1: case 2000: Runnable later = () -> new Object() {};
            }
        } catch (@Use Error e) {
            Object[] made = {(@Use String) ("" + key), new int[1][2], new byte[key], new String(key > 0 ? "" : "b")};
            map.size();
        } finally {
            count++;
        }
    }
}

@Retention(RetentionPolicy.RUNTIME)
@interface Every {
    byte b();
    char c();
    short h();
    boolean z();
    float f();
    double d();
    String s() default "x";
    long[] a() default {};
    ElementType e();
    Class<?> k();
    Deprecated n();
}

@Target({ElementType.TYPE_USE, ElementType.TYPE_PARAMETER})
@interface Use {
    int value() default 1;
}
