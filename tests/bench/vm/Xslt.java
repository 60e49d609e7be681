import java.io.StringReader;
import java.io.StringWriter;
import javax.xml.transform.Transformer;
import javax.xml.transform.TransformerException;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.stream.StreamResult;
import javax.xml.transform.stream.StreamSource;

/** Xerces parses a catalogue, and Xalan sorts and rewrites it. */
public class Xslt {
    static final String STYLE = """
            <xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
              <xsl:template match="/">
                <list total="{sum(//price)}">
                  <xsl:for-each select="//item[price &gt; 20]">
                    <xsl:sort select="price" data-type="number"/>
                    <row id="{@id}"><xsl:value-of select="translate(name, 'aeiou', 'AEIOU')"/></row>
                  </xsl:for-each>
                </list>
              </xsl:template>
            </xsl:stylesheet>""";

    public static void main(String[] args) throws TransformerException {
        StringBuilder xml = new StringBuilder("<catalogue>");
        for (int i = 0; i < 8000; i++)
            xml.append("<item id='" + i + "'><name>article " + i * 31 + "</name><price>" + i * 7 % 101 + "</price></item>");
        xml.append("</catalogue>");
        Transformer transformer = TransformerFactory.newInstance().newTransformer(source(STYLE));
        StringWriter out = new StringWriter();
        transformer.transform(source(xml.toString()), new StreamResult(out));
        System.out.println(out.toString().hashCode());
    }

    static StreamSource source(String text) {
        return new StreamSource(new StringReader(text));
    }
}
