/** Allocation: many short-lived trees beside one that stays. */
public class Trees {
    record Node(Node left, Node right) {
        static Node grow(int depth) {
            return depth == 0 ? new Node(null, null) : new Node(grow(depth - 1), grow(depth - 1));
        }

        int size() {
            return left == null ? 1 : 1 + left.size() + right.size();
        }
    }

    public static void main(String[] args) {
        Node lasting = Node.grow(18);
        long nodes = 0;
        for (int depth = 4; depth <= 16; depth += 4)
            for (int i = 0; i < 1 << 20 - depth; i++)
                nodes += Node.grow(depth).size();
        System.out.println(nodes + " " + lasting.size());
    }
}
