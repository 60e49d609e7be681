import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URL;

/** The JDK's HTTP server answers the JDK's client, on loopback. */
public class Http {
    public static void main(String[] args) throws IOException {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
        server.createContext("/", exchange -> {
            byte[] page = exchange.getRequestURI().getQuery().repeat(20).getBytes();
            exchange.getResponseHeaders().add("Content-Type", "text/plain");
            exchange.sendResponseHeaders(200, page.length);
            exchange.getResponseBody().write(page);
            exchange.close();
        });
        server.start();
        long received = 0;
        try {
            for (int i = 0; i < 1500; i++) {
                URL url = new URL("http://127.0.0.1:" + server.getAddress().getPort() + "/page?number=" + i);
                try (InputStream in = url.openConnection(Proxy.NO_PROXY).getInputStream()) {
                    received += in.readAllBytes().length;
                }
            }
        } finally {
            server.stop(0);
        }
        System.out.println(received);
    }
}
