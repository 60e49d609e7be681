import com.sun.jna.Callback;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.LongByReference;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Random;
import net.jpountz.lz4.LZ4Factory;
import org.sqlite.Function;
import org.xerial.snappy.Snappy;

/** Does real work through Debian's JNI libraries, and prints the results. */
public class Libraries {
    public interface LibC extends Library {
        interface Order extends Callback { int compare(Pointer a, Pointer b); }
        interface Routine extends Callback { Pointer run(Pointer argument); }

        void qsort(int[] items, long count, long size, Order order);
        int snprintf(byte[] out, long size, String format, Object... arguments);
        int pthread_create(LongByReference thread, Pointer attributes, Routine routine, Pointer argument);
        int pthread_join(long thread, Pointer result);
    }

    /** Bound through RegisterNatives. */
    static class LibM {
        static { Native.register("m"); }
        static native double hypot(double x, double y);
    }

    static void jna() {
        LibC libc = Native.load("c", LibC.class);
        int[] numbers = new Random(1).ints(300, 0, 1000).toArray();
        libc.qsort(numbers, numbers.length, Integer.BYTES, (a, b) -> a.getInt(0) - b.getInt(0));
        byte[] text = new byte[64];
        libc.snprintf(text, text.length, "%s %d %.2f", "jna", numbers[150], LibM.hypot(3, 4));
        System.out.println(Native.toString(text));
        LongByReference thread = new LongByReference();
        LibC.Routine routine = argument -> {
            System.out.println("a native thread in group " + Thread.currentThread().getThreadGroup().getName());
            return null;
        };
        libc.pthread_create(thread, null, routine, null);
        libc.pthread_join(thread.getValue(), null);
        java.lang.ref.Reference.reachabilityFence(routine);
    }

    static void sqlite() throws SQLException {
        try (Connection db = DriverManager.getConnection("jdbc:sqlite::memory:"); Statement sql = db.createStatement()) {
            Function.create(db, "twice", new Function() {
                @Override protected void xFunc() throws SQLException { result(value_text(0).repeat(2)); }
            });
            sql.execute("create table t as with recursive n(i) as (select 1 union all select i + 1 from n limit 500) "
                    + "select i, twice('\u00e9' || i) word from n");
            ResultSet row = sql.executeQuery("select sum(i), max(word), sum(length(word)) from t");
            System.out.println("sqlite " + row.getLong(1) + " " + row.getString(2).hashCode() + " " + row.getInt(3));
            sql.execute("select from nowhere");
        } catch (SQLException refused) {
            System.out.println(refused.getMessage());
        }
    }

    static void compressors() throws Exception {
        byte[] data = Arrays.toString(new Random(2).ints(20_000, 0, 50).toArray()).getBytes();
        byte[] packed = Snappy.compress(data);
        ByteBuffer direct = ByteBuffer.allocateDirect(packed.length).put(packed).flip();
        System.out.println("snappy " + Arrays.hashCode(packed) + " " + Arrays.equals(data, Snappy.uncompress(packed))
                + " " + Snappy.uncompress(direct, ByteBuffer.allocateDirect(data.length)));
        LZ4Factory lz4 = LZ4Factory.nativeInstance();
        packed = lz4.fastCompressor().compress(data);
        System.out.println("lz4 " + Arrays.hashCode(packed) + " "
                + Arrays.equals(data, lz4.fastDecompressor().decompress(packed, data.length)));
    }

    public static void main(String[] args) throws Exception {
        System.err.println(System.getProperty("java.vm.name"));
        jna();
        sqlite();
        compressors();
    }
}
