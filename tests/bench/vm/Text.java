import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Formats, searches, splits and encodes a log. */
public class Text {
    public static void main(String[] args) {
        Pattern request = Pattern.compile("(GET|POST) /(\\w+)/(\\d+) .*?took (\\d+) ms");
        long sum = 0;
        for (int i = 0; i < 12_000; i++) {
            String line = String.format(Locale.ROOT, "%05d %s /orders/%d from caf\u00e9-%x took %d ms", i,
                    i % 3 == 0 ? "POST" : "GET", i * 37, i, i % 250);
            Matcher matcher = request.matcher(line);
            if (matcher.find())
                sum += Integer.parseInt(matcher.group(4)) + matcher.group(2).hashCode();
            for (String word : line.toUpperCase(Locale.ROOT).split(" "))
                sum += new StringBuilder(word).reverse().indexOf("E");
            sum += new String(line.replace("orders", "\u20ac").getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).length();
        }
        System.out.println(sum);
    }
}
