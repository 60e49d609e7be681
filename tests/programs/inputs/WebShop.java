import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.scan.StandardJarScanner;

/** Tomcat serves a servlet and a JSP on loopback, to four clients that make 1,000 requests in all. */
public class WebShop {
    static class Echo extends HttpServlet {
        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            response.getWriter().print(request.getParameter("n").repeat(50));
        }
    }

    static String fetch(String address) throws IOException {
        try (InputStream in = new URL(address).openConnection(Proxy.NO_PROXY).getInputStream()) {
            return new String(in.readAllBytes());
        }
    }

    public static void main(String[] args) throws Exception {
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(args[0]);
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Context context = tomcat.addWebapp("", new File("web").getAbsolutePath());
        ((StandardJarScanner) context.getJarScanner()).setScanClassPath(false);
        Tomcat.addServlet(context, "echo", new Echo());
        context.addServletMappingDecoded("/echo", "echo");
        tomcat.start();
        ExecutorService clients = Executors.newFixedThreadPool(4);
        try {
            List<Callable<String>> requests = new ArrayList<>();
            for (int i = 0; i < 1000; i++) {
                String address = "http://127.0.0.1:" + tomcat.getConnector().getLocalPort()
                        + (i % 2 == 0 ? "/echo?n=" : "/table.jsp?n=") + i;
                requests.add(() -> fetch(address));
            }
            for (Future<String> page : clients.invokeAll(requests))
                System.out.println(page.get());
        } finally {
            clients.shutdown();
            tomcat.stop();
            tomcat.destroy();
        }
    }
}
