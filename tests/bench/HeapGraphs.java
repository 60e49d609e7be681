import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** HeapGraphs SHAPE OBJECTS FILE: builds a heap of about that many objects and dumps it. */
public class HeapGraphs {
    static Object kept;

    static class Node {
        Node left, right;
    }

    record Customer(String name, List<Order> orders) {}

    record Order(Customer customer, String product, Long price) {}

    /** What a service holds: a map of records with strings, lists, boxes, back references and shared values. */
    static Object shop(int objects) {
        Random random = new Random(1);
        String[] products = new String[10_000];
        for (int i = 0; i < products.length; i++) products[i] = "product-" + i;
        Map<String, Customer> customers = new HashMap<>();
        for (int i = 0; i < objects / 12; i++) {
            Customer customer = new Customer("customer-" + i, new ArrayList<>());
            for (int j = 0; j < 3; j++)
                customer.orders.add(new Order(customer, products[random.nextInt(products.length)], 1000L + i));
            customers.put(customer.name, customer);
        }
        return customers;
    }

    /** Two references each: to the next, so that all are reachable, and to any at all. The worst case for caches. */
    static Object random(int objects) {
        Random random = new Random(1);
        Node[] nodes = new Node[objects];
        for (int i = 0; i < objects; i++) nodes[i] = new Node();
        for (int i = 0; i < objects; i++) {
            nodes[i].left = nodes[random.nextInt(objects)];
            nodes[i].right = nodes[(i + 1) % objects];
        }
        Node first = nodes[0];
        Arrays.fill(nodes, null);
        return first;
    }

    static Object chain(int objects) {
        Node first = new Node(), last = first;
        for (int i = 1; i < objects; i++) {
            last.right = new Node();
            last.right.left = last;
            last = last.right;
        }
        return first;
    }

    static Object array(int objects) {
        Node[] nodes = new Node[objects];
        for (int i = 0; i < objects; i++) nodes[i] = new Node();
        return nodes;
    }

    /** A real program: H2, which must be on the class path, with an indexed table in memory. */
    static Object h2(int objects) throws SQLException {
        Connection database = DriverManager.getConnection("jdbc:h2:mem:");
        Statement sql = database.createStatement();
        sql.execute("CREATE TABLE orders (id BIGINT PRIMARY KEY, customer VARCHAR, amount INT)");
        sql.execute("CREATE INDEX by_customer ON orders (customer)");
        for (int row = 0; row < objects / 9; row += 10_000)
            sql.execute("INSERT INTO orders SELECT X, 'customer-' || X, X FROM SYSTEM_RANGE(" + row + ", " + (row + 9999) + ")");
        return database;
    }

    public static void main(String[] args) throws Exception {
        int objects = Integer.parseInt(args[1]);
        kept = switch (args[0]) {
            case "h2" -> h2(objects);
            case "shop" -> shop(objects);
            case "random" -> random(objects);
            case "chain" -> chain(objects);
            case "array" -> array(objects);
            default -> throw new IllegalArgumentException(args[0]);
        };
        boolean collect = args[0].equals("h2"); // the others leave little garbage
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[2], collect);
    }
}
