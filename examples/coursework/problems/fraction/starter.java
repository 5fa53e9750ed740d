package course.numbers;

public final class Fraction {
    public Fraction(long numerator, long denominator) {
    }

    public Fraction plus(Fraction other) {
        throw new UnsupportedOperationException("not written yet");
    }

    @Override
    public String toString() {
        throw new UnsupportedOperationException("not written yet");
    }
}
