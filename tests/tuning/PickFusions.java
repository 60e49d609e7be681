import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Prints vm/interp/fusions.def from the files that -XX:InstructionCountFile wrote. It joins the pair of neighbours
 * that runs most, again and again. Usage: PickFusions COUNT FILE...
 */
public class PickFusions {
    static final int MAX_FUSED = 6;
    /** Below 1, a pair that runs in many places beats one that runs as often in a single loop. */
    static final double DAMPING = 0.6;

    /** One instruction, or several that were joined. */
    static final class Piece {
        String steps;
        int length = 1;
        double entryWeight, exitWeight;
        Piece previous, next;

        String pair() {
            return next != null && length + next.length <= MAX_FUSED ? steps + " " + next.steps : null;
        }

        double pairWeight() {
            return Math.min(exitWeight, next.entryWeight);
        }
    }

    static final Map<String, Double> gains = new HashMap<>();
    static final Map<String, List<Piece>> places = new HashMap<>();

    static void count(Piece piece, int sign) {
        String pair = piece == null ? null : piece.pair();
        if (pair == null)
            return;
        gains.merge(pair, sign * piece.pairWeight(), Double::sum);
        if (sign > 0)
            places.computeIfAbsent(pair, key -> new ArrayList<>()).add(piece);
    }

    /** Every file has the same say. A run ends at a call, and before a branch's target. */
    static void read(Path file) throws IOException {
        List<String[]> rows = Files.readAllLines(file).stream().map(line -> line.split(" ")).toList();
        double total = rows.stream().mapToDouble(row -> Double.parseDouble(row[0])).sum();
        Piece previous = null;
        for (String[] row : rows) {
            double share = Double.parseDouble(row[0]) / total;
            if (share == 0 || row[3].equals("target"))
                previous = null;
            if (share == 0)
                continue;
            Piece piece = new Piece();
            piece.steps = "S(" + row[1] + ", " + row[2] + ")";
            piece.entryWeight = piece.exitWeight = Math.pow(share, DAMPING);
            piece.previous = previous;
            if (previous != null)
                previous.next = piece;
            count(previous, 1);
            previous = row[4].equals("last") ? null : piece;
        }
    }

    static void join(Piece piece) {
        Piece absorbed = piece.next;
        count(piece.previous, -1);
        count(piece, -1);
        count(absorbed, -1);
        piece.steps = piece.pair();
        piece.length += absorbed.length;
        piece.exitWeight = absorbed.exitWeight;
        piece.next = absorbed.next;
        if (piece.next != null)
            piece.next.previous = piece;
        absorbed.next = null;
        count(piece.previous, 1);
        count(piece, 1);
    }

    public static void main(String[] args) throws IOException {
        for (int i = 1; i < args.length; i++)
            read(Path.of(args[i]));
        Set<String> chosen = new TreeSet<>();
        Comparator<Map.Entry<String, Double>> byGain = Map.Entry.comparingByValue();
        while (chosen.size() < Integer.parseInt(args[0]) && !gains.isEmpty()) {
            String best = Collections.max(gains.entrySet(), byGain.thenComparing(Map.Entry.comparingByKey())).getKey();
            chosen.add(best);
            for (Piece piece : places.remove(best))
                if (best.equals(piece.pair()))
                    join(piece);
            gains.remove(best);
        }
        System.out.println("/* The runs of instructions that have a fused handler. tests/tuning/pick-fusions.sh writes this file. */");
        int id = 0;
        for (String steps : chosen)
            System.out.println("FUSE(" + ++id + ", " + steps + ")");
    }
}
