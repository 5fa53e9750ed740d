package course.numbers;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FractionTest {
    private Fraction half;

    @BeforeEach
    void makeAHalf() {
        half = new Fraction(1, 2);
    }

    @ParameterizedTest
    @CsvSource({"2, 4, 1/2", "6, 2, 3/1"})
    void lowestTerms(long numerator, long denominator, String expected) {
        assertEquals(expected, new Fraction(numerator, denominator).toString());
    }

    @Test
    void aSumChangesNeitherFraction() {
        assertEquals("5/6", half.plus(new Fraction(1, 3)).toString());
        assertEquals("1/2", half.toString());
    }
}
