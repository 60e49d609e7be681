import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;

/** Maps, queues and sorting, with boxed keys. */
public class Containers {
    public static void main(String[] args) {
        Random random = new Random(1);
        List<Integer> keys = new ArrayList<>();
        for (int i = 0; i < 150_000; i++)
            keys.add(random.nextInt(50_000));
        long sum = 0;
        for (Map<Integer, Integer> counts : List.<Map<Integer, Integer>>of(new HashMap<>(), new TreeMap<>())) {
            for (Integer key : keys)
                counts.merge(key, 1, Integer::sum);
            for (Map.Entry<Integer, Integer> entry : counts.entrySet())
                sum += (long) entry.getKey() * entry.getValue();
        }
        for (Queue<Integer> queue : List.<Queue<Integer>>of(new ArrayDeque<>(), new PriorityQueue<>())) {
            for (Integer key : keys) {
                queue.add(key);
                if (queue.size() > 1000)
                    sum += queue.remove();
            }
        }
        Collections.sort(keys);
        System.out.println(sum + " " + keys.hashCode());
    }
}
