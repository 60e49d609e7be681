/** Virtual, interface, default, super and private calls, and the order of class initialisation. */
public class DispatchTest {
    static String note(String event) {
        System.out.println(event);
        return event;
    }

    interface Plain {
        String TAG = note("Plain is initialised");
    }

    interface Named {
        String TAG = note("Named is initialised");

        default String name() {
            return prefix().concat("named");
        }

        private String prefix() {
            return "a ";
        }
    }

    interface Titled extends Named {
        @Override
        default String name() {
            return Named.super.name().concat(", titled");
        }
    }

    static class Base implements Named, Plain {
        static String shared = note("Base is initialised");

        int size() {
            return 1;
        }
    }

    static class Middle extends Base implements Titled {
        static {
            note("Middle is initialised");
        }
    }

    static class Leaf extends Middle {
        @Override
        int size() {
            return super.size() + 10;
        }

        @Override
        public String name() {
            return super.name().concat(", leaf");
        }
    }

    static class Broken {
        static int value = Integer.parseInt("broken");
    }

    static int total(Base item) {
        int total = 0;
        for (int i = 0; i < 5000; i++)
            total += item.size();
        return total;
    }

    public static void main(String[] args) {
        note(new Middle[0].getClass().getName());
        note(Middle.shared);
        // The call in total() has one possible target until Leaf is loaded.
        System.out.println(total(new Base()));
        System.out.println(total(new Leaf()));
        Named[] items = {new Base(), new Middle(), new Leaf(), new Named() {}, new Titled() {}};
        for (int round = 0; round < 2; round++) {
            for (Named item : items)
                note(item.name());
            try {
                System.out.println(Broken.value);
            } catch (LinkageError e) {
                note(e.toString());
            }
        }
    }
}
