import java.lang.ref.WeakReference;

/** Shows which object the StringTable holds. */
public class Interning {
    public static void main(String[] args) {
        String built = new StringBuilder("inter").append("ned first").toString();
        System.out.println("intern returns the object itself: " + (built.intern() == built));
        System.out.println("a later literal is that object: " + (built == "interned first"));

        String literal = "literal first";
        String copy = new String(literal);
        System.out.println("a later copy is not: " + (copy.intern() == copy));

        var entry = new WeakReference<>(String.valueOf(1234567).intern());
        System.gc();
        System.out.println("an entry that nothing uses: " + entry.get());
    }
}
