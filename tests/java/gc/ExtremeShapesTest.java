// flags: -Xmx400m -Xmn200m -Xss256k
// stress: 1000003
/** A long list and a wide array, which would overflow a recursive or a bounded tracer. */
public class ExtremeShapesTest {
    record Link(Link next, int value) {}

    static Object garbage;

    public static void main(String[] args) {
        Link list = null;
        Link[] wide = new Link[2_000_001];
        for (int i = 0; i < wide.length; i++) {
            list = new Link(list, i);
            wide[i] = new Link(null, i);
        }
        for (int i = 0; i < 200; i++)
            garbage = new byte[1 << 20];
        System.gc();
        int matches = 0;
        for (; list != null; list = list.next)
            if (wide[list.value].value == list.value)
                matches++;
        System.out.println(matches);
    }
}
