import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import java.lang.invoke.WrongMethodTypeException;
import java.nio.ByteOrder;
import java.util.List;

/** Each kind of method handle, the combinators, call sites and var handles. */
public class HandleKindsTest {
    static String label = "label";
    volatile long count;

    private static double mix(int a, long b, double c) {
        return a + b * c;
    }

    public static void main(String[] args) throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        Class<?> own = HandleKindsTest.class;
        HandleKindsTest self = (HandleKindsTest) lookup.findConstructor(own, methodType(void.class)).invokeExact();
        MethodHandle mix = lookup.findStatic(own, "mix", methodType(double.class, int.class, long.class, double.class));
        MethodHandle text = lookup.findVirtual(Object.class, "toString", methodType(String.class));
        MethodHandle size = lookup.findVirtual(List.class, "size", methodType(int.class));
        System.out.println((double) mix.invokeExact(1, 2L, 0.5) + " " + mix.invoke((byte) 1, 2, 3f) + " " + mix.invokeWithArguments(1, 2, 3));
        System.out.println(text.invoke(List.of(1)) + " " + size.invoke(List.of(1, 2)));
        lookup.findSetter(own, "count", long.class).invoke(self, 40);
        System.out.println(lookup.findStaticGetter(own, "label", String.class).invoke());
        System.out.println(MethodHandles.insertArguments(mix, 1, 10L).asSpreader(Object[].class, 2).invoke(new Object[] {1, 2.0}));
        MethodHandle parse = lookup.findStatic(Integer.class, "parseInt", methodType(int.class, String.class));
        MethodHandle lenient = MethodHandles.catchException(parse, NumberFormatException.class,
                MethodHandles.dropArguments(MethodHandles.constant(int.class, -1), 0, Exception.class));
        int sum = 0;
        for (int i = 0; i < 300; i++) // enough calls for the handle to be specialised
            sum += (int) lenient.invoke(i % 100 == 0 ? "x" : "7");
        System.out.println(sum);
        try {
            mix.invokeExact(1, 2, 3);
        } catch (WrongMethodTypeException e) {
            System.out.println(e.getMessage());
        }

        MutableCallSite site = new MutableCallSite(MethodHandles.constant(int.class, 1));
        MethodHandle current = site.dynamicInvoker();
        System.out.println(current.invoke());
        site.setTarget(MethodHandles.constant(int.class, 2));
        System.out.println(current.invoke());

        VarHandle count = lookup.findVarHandle(own, "count", long.class);
        System.out.println(count.compareAndSet(self, 40L, 41L) + " " + count.getAndAdd(self, 1) + " " + self.count);
        VarHandle element = MethodHandles.arrayElementVarHandle(String[].class);
        System.out.println(element.getAndSet(new String[] {"old"}, 0, "new"));
        VarHandle view = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
        System.out.println((int) view.get(new byte[] {0, 1, 2, 3, 4}, 1));
    }
}
