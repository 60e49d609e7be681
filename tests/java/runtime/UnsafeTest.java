import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import jdk.internal.misc.Unsafe;

// flags: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
public class UnsafeTest {
    static final Unsafe U = Unsafe.getUnsafe();
    static Object shared = "static";
    int count = 5;
    long total;
    Object link;
    byte small;

    static class Lazy {
        static { System.out.println("Lazy initialized"); }
    }

    static void fields() throws Exception {
        UnsafeTest o = (UnsafeTest) U.allocateInstance(UnsafeTest.class);
        long count = U.objectFieldOffset(UnsafeTest.class, "count"), small = U.objectFieldOffset(UnsafeTest.class, "small");
        long total = U.objectFieldOffset(UnsafeTest.class.getDeclaredField("total"));
        long link = U.objectFieldOffset(UnsafeTest.class, "link");
        Show.value("int", () -> List.of(U.compareAndSetInt(o, count, 1, 2), U.compareAndSetInt(o, count, 0, -2),
                U.compareAndExchangeInt(o, count, 9, 9), U.getAndAddInt(o, count, 5), U.getAndSetInt(o, count, 7), o.count));
        Show.value("long", () -> List.of(U.getAndAddLong(o, total, 1L << 40), U.weakCompareAndSetLong(o, total, 0, 1),
                U.compareAndExchangeLong(o, total, 1L << 40, -1), o.total));
        Show.value("byte", () -> List.of(U.getAndAddByte(o, small, (byte) -3), U.getByteVolatile(o, small)));
        System.gc();
        U.compareAndSetReference(o, link, null, new StringBuilder("young, held by an old object"));
        for (int i = 0; i < 2000; i++)
            shared = new byte[10_000];
        Show.value("reference", () -> List.of(U.getAndSetReference(o, link, "next"), U.getReferenceAcquire(o, link)));
        var field = UnsafeTest.class.getDeclaredField("shared");
        U.putReference(U.staticFieldBase(field), U.staticFieldOffset(field), "changed");
        Show.value("static", () -> shared);
        Show.value("not an instance field", () -> U.objectFieldOffset(field));
        Show.value("no field", () -> U.objectFieldOffset(UnsafeTest.class, "absent"));
        for (Class<?> type : List.of(byte[].class, double[].class, String[].class))
            Show.value("array", () -> List.of(U.arrayBaseOffset(type), U.arrayIndexScale(type)));
        Show.value("uninitialized", () -> U.shouldBeInitialized(Lazy.class));
        U.ensureClassInitialized(Lazy.class);
        Show.value("uninitialized", () -> U.shouldBeInitialized(Lazy.class));
        Show.value("abstract", () -> U.allocateInstance(Number.class));
        Show.effect("checked", () -> U.throwException(new java.io.IOException("unannounced")));
    }

    static void memory() {
        long size = 1 << 20, block = U.reallocateMemory(U.allocateMemory(16), 2 * size);
        U.setMemory(block, size, (byte) -2);
        U.putLongUnaligned(null, block + 1, 0x0102030405060708L);
        U.copyMemory(block, block + size, size);
        Show.value("reads", () -> List.of(U.getByte(block + 2 * size - 1), U.getShort(block), (int) U.getChar(block + 20),
                U.getIntUnaligned(null, block + size + 3), U.getFloat(block), U.getDouble(block + 8),
                U.getBoolean(null, block) == true));
        for (int width = 2; width <= 8; width *= 2) {
            byte[] swapped = new byte[16];
            U.copySwapMemory(null, block + 1, swapped, Unsafe.ARRAY_BYTE_BASE_OFFSET, 16, width);
            Show.value("swapped", () -> swapped);
        }
        U.freeMemory(block);
        Show.effect("too much", () -> U.allocateMemory(Long.MAX_VALUE / 2));
    }

    /** HotSpot throws the error some time after the access, so each one is followed by a call into the VM. */
    static void truncatedFile() throws Exception {
        Path path = Files.write(Path.of("mapped"), new byte[1 << 20]);
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            MappedByteBuffer mapped = channel.map(FileChannel.MapMode.READ_WRITE, 0, 1 << 20);
            mapped.putInt(8, 0x01020304);
            mapped.force();
            Show.value("written through", () -> Files.readAllBytes(path)[11]);
            channel.truncate(0);
            for (Show.Action access : List.<Show.Action>of(() -> mapped.get(5000), () -> mapped.putLong(9000, 1),
                         () -> mapped.get(0, new byte[100_000]), () -> ByteBuffer.allocateDirect(1 << 20).put(mapped))) {
                try {
                    access.run();
                    for (int i = 0; i < 100; i++)
                        Thread.sleep(1);
                } catch (Throwable thrown) {
                    System.out.println("past the end of the file: " + thrown.getClass());
                }
            }
        }
    }

    public static void main(String[] args) throws Exception {
        fields();
        memory();
        truncatedFile();
    }
}
