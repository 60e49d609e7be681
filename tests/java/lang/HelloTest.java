// long-stress: 1

/** The smallest program: the class library boots, and prints. */
public class HelloTest {
    public static void main(String[] args) {
        System.out.println("Hello, world");
    }
}
