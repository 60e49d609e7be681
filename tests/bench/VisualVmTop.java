import java.io.File;
import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;
import org.graalvm.visualvm.lib.jfluid.heap.Instance;

/** What `cjhat top` does, with VisualVM's heap library. */
public class VisualVmTop {
    public static void main(String[] args) throws Exception {
        for (Instance big : HeapFactory.createHeap(new File(args[0])).getBiggestObjectsByRetainedSize(25))
            System.out.println(big.getRetainedSize() + " " + big.getJavaClass().getName());
    }
}
