import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.IntUnaryOperator;

/** Core reflection, proxies, method handles and var handles. */
public class Reflection {
    int total;

    int add(int amount) {
        return total += amount;
    }

    public static void main(String[] args) throws Throwable {
        Reflection target = new Reflection();
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        Method method = Reflection.class.getDeclaredMethod("add", int.class);
        Field field = Reflection.class.getDeclaredField("total");
        MethodHandle direct = lookup.findVirtual(Reflection.class, "add", MethodType.methodType(int.class, int.class));
        MethodHandle twice = MethodHandles.filterReturnValue(direct, direct.bindTo(target));
        VarHandle variable = lookup.unreflectVarHandle(field);
        IntUnaryOperator proxy = (IntUnaryOperator) Proxy.newProxyInstance(Reflection.class.getClassLoader(),
                new Class<?>[] {IntUnaryOperator.class}, (self, called, values) -> method.invoke(target, values));
        long sum = 0;
        for (int i = 0; i < 400_000; i++) {
            sum += proxy.applyAsInt(i) + field.getInt(target);
            sum += (int) direct.invokeExact(target, i) + (int) twice.invokeExact(target, 1);
            sum += (int) variable.getAndAdd(target, 3);
        }
        System.out.println(sum);
    }
}
