import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Pipelines of lambdas over records. */
public class Streams {
    record Order(int id, String city, int amount) {}

    public static void main(String[] args) {
        List<Order> orders = IntStream.range(0, 20_000).mapToObj(i -> new Order(i % 9000, "city" + i % 13, i * 31 % 1000)).toList();
        for (int round = 0; round < 6; round++) {
            int floor = round * 50;
            System.out.println(orders.stream().filter(order -> order.amount() > floor)
                    .collect(Collectors.groupingBy(Order::city, Collectors.summingInt(Order::amount))));
            System.out.println(orders.stream().distinct().sorted(Comparator.comparingInt(Order::amount).thenComparing(Order::city))
                    .limit(3000).flatMapToInt(order -> order.city().chars()).asLongStream().sum());
        }
    }
}
