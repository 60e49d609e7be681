public class HelloLambda {
    public static void main(String[] args) {
        Runnable greet = () -> System.out.println("Hello, " + args.length + " worlds");
        greet.run();
    }
}
