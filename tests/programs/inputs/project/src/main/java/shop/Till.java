package shop;

import java.util.List;

/** Adds up a basket. */
public class Till {
    /** One line of a receipt. */
    public record Item(String name, int cents) {}

    /** Prints the total. */
    public static void main(String[] args) {
        System.out.println(List.of(new Item("tea", 350), new Item("jam", 275)).stream().mapToInt(Item::cents).sum());
    }
}
