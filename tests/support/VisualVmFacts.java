import java.io.File;
import org.graalvm.visualvm.lib.jfluid.heap.*;

/** Prints what VisualVM's heap library finds in a dump. */
public class VisualVmFacts {
    public static void main(String[] args) throws Exception {
        Heap heap = HeapFactory.createHeap(new File(args[0]));
        long objects = 0;
        for (JavaClass type : heap.getAllClasses()) {
            objects += type.getInstancesCount();
            System.out.println("instances " + type.getName() + " " + type.getInstancesCount());
        }
        System.out.println("objects " + objects);
        heap.getSystemProperties().forEach((key, value) -> System.out.println("property " + key + " " + value));
        for (GCRoot root : heap.getGCRoots()) {
            if (root instanceof ThreadObjectGCRoot thread && thread.getStackTrace() != null) {
                for (StackTraceElement frame : thread.getStackTrace()) System.out.println("frame " + frame);
            } else if (root instanceof JavaFrameGCRoot && root.getInstance() != null) {
                Instance local = root.getInstance();
                System.out.println("local " + local.getJavaClass().getName() + " " + local.getSize());
            }
        }
    }
}
