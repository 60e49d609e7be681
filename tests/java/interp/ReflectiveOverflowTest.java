// flags: -Xint -Xmx112m
// stress: off
import java.lang.reflect.Method;

/** Each level wraps the error in an exception with a trace of the greatest depth, and a small heap holds them all. */
public class ReflectiveOverflowTest {
    static Method method;

    static void recurse() throws Exception {
        method.invoke(null);
    }

    public static void main(String[] args) throws Exception {
        method = ReflectiveOverflowTest.class.getDeclaredMethod("recurse");
        try {
            recurse();
        } catch (Throwable thrown) {
            while (thrown.getCause() != null)
                thrown = thrown.getCause();
            System.out.println(thrown);
        }
    }
}
