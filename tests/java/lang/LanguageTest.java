import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What javac builds on invokedynamic and on newer attributes: lambdas, concatenation, records, sealed types. */
public class LanguageTest {
    sealed interface Shape extends Serializable permits Circle, Box {}

    record Circle(double radius) implements Shape {}

    record Box(long width, byte height, String label) implements Shape {}

    enum Size { SMALL, LARGE }

    static Object roundTrip(Object value) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
        }
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    public static void main(String[] args) throws Exception {
        long wide = 1L << 40;
        double half = args.length + 0.5;
        LongUnaryOperator captured = value -> value + (long) (wide * half);
        Supplier<List<String>> fresh = ArrayList::new;
        Function<Integer, int[]> array = int[]::new;
        System.out.println(captured.applyAsLong(1) + " " + fresh.get() + array.apply(3).length + '\u20ac' + half + null + 1.5f);

        for (Shape shape : List.<Shape>of(new Circle(2), new Box(wide, (byte) -1, "lid"))) {
            System.out.println(shape + " " + shape.hashCode() + " " + shape.equals(roundTrip(shape)));
            if (shape instanceof Box box)
                System.out.println(box.label());
        }
        System.out.println(List.of(Shape.class.getPermittedSubclasses()) + " " + List.of(Box.class.getRecordComponents()));
        System.out.println(roundTrip(Size.LARGE) == Size.valueOf("LARGE"));
        System.out.println(((Supplier<?>) roundTrip((Supplier<Long> & Serializable) () -> wide)).get());
        System.out.println(IntStream.range(0, 500).boxed().parallel()
                .collect(Collectors.groupingBy(i -> i % 3, Collectors.summingInt(i -> i * i))));
        System.out.println(("in" + "tern" + args.length).intern() == "intern0");
    }
}
