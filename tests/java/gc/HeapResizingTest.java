// flags: -Xms16m -Xmx512m
// stress: off
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

public class HeapResizingTest {
    static byte[][] ballast;

    static long residentMegabytes() throws IOException {
        return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) >> 8;
    }

    static long totalMegabytes() {
        return Runtime.getRuntime().totalMemory() >> 20;
    }

    public static void main(String[] args) throws IOException {
        System.out.println(Runtime.getRuntime().maxMemory() + " " + totalMegabytes());
        long before = residentMegabytes();
        ballast = new byte[200][1 << 20];
        for (byte[] block : ballast)
            for (int i = 0; i < block.length; i += 4096)
                block[i] = 1;
        System.out.println("grew: " + (totalMegabytes() > 200) + " " + (residentMegabytes() > before + 190));
        Arrays.fill(ballast, null);
        for (int i = 0; i < 4; i++)
            System.gc();
        System.out.println("shrank: " + (totalMegabytes() < 20) + " " + (residentMegabytes() < before + 40));
    }
}
