// status: 7
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The JDK's native libraries at work: files, mappings, zip, a selector on loopback, a child and an exit status. */
public class FilesAndSocketsTest {
    static void files() throws IOException {
        Path file = Files.writeString(Path.of("note.txt"), "caf\u00e9 ".repeat(100));
        try (FileChannel channel = FileChannel.open(file)) {
            System.out.println(channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size()).getLong(3));
        }
        try (FileSystem zip = FileSystems.newFileSystem(Path.of("notes.zip"), Map.of("create", "true"))) {
            System.out.println(Files.readString(Files.copy(file, zip.getPath("copy"))).length());
        }
        try {
            Files.size(Path.of("absent"));
        } catch (IOException e) {
            System.out.println(e);
        }
    }

    static void sockets() throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocketChannel server = ServerSocketChannel.open().bind(new InetSocketAddress(loopback, 0));
                Socket client = new Socket(loopback, server.socket().getLocalPort());
                SocketChannel accepted = server.accept();
                Selector selector = Selector.open()) {
            accepted.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            client.getOutputStream().write(42);
            ByteBuffer buffer = ByteBuffer.allocateDirect(8);
            System.out.println(selector.select() + " " + accepted.read(buffer) + " " + buffer.get(0));
        }
    }

    public static void main(String[] args) throws Exception {
        files();
        sockets();
        Process child = new ProcessBuilder("sh", "-c", "echo child; exit 3").start();
        System.out.println(new String(child.getInputStream().readAllBytes()) + child.waitFor());
        System.exit(7);
    }
}
