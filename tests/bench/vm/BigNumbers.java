import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;

/** BigInteger and BigDecimal: products, modular powers, division and printing. */
public class BigNumbers {
    public static void main(String[] args) {
        BigInteger factorial = BigInteger.ONE;
        for (int i = 2; i <= 8000; i++)
            factorial = factorial.multiply(BigInteger.valueOf(i));
        System.out.println(factorial.toString().hashCode());
        BigInteger modulus = BigInteger.TWO.pow(1279).subtract(BigInteger.ONE);
        for (int base = 3; base < 15; base++)
            System.out.println(BigInteger.valueOf(base).modPow(factorial.mod(modulus), modulus).hashCode());
        BigDecimal sum = BigDecimal.ZERO;
        for (int i = 1; i < 8000; i++)
            sum = sum.add(BigDecimal.ONE.divide(BigDecimal.valueOf(i), new MathContext(200)));
        System.out.println(sum.hashCode());
    }
}
