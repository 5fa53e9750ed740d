package course.numbers;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

class SignTest {
    @ParameterizedTest
    @CsvFileSource(resources = "/signs.csv")
    void theSignComesFirst(long numerator, long denominator, String expected) {
        assertEquals(expected, new Fraction(numerator, denominator).toString());
    }

    @Test
    void zeroIsNoDenominator() {
        assertThrows(ArithmeticException.class, () -> new Fraction(1, 0));
    }
}
