// It leaves a sign in the denominator.
package course.numbers;

public final class Fraction {
    private final long numerator;
    private final long denominator;

    public Fraction(long numerator, long denominator) {
        if (denominator == 0) {
            throw new ArithmeticException("the denominator is 0");
        }
        long common = gcd(Math.abs(numerator), Math.abs(denominator));
        this.numerator = numerator / common;
        this.denominator = denominator / common;
    }

    private static long gcd(long a, long b) {
        return b == 0 ? a : gcd(b, a % b);
    }

    public Fraction plus(Fraction other) {
        long sum = numerator * other.denominator + other.numerator * denominator;
        return new Fraction(sum, denominator * other.denominator);
    }

    @Override
    public String toString() {
        return numerator + "/" + denominator;
    }
}
