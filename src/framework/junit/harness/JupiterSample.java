import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Uses what most tests for JUnit 5 use. */
class JupiterSample {
    private List<Integer> numbers;

    @BeforeEach
    void fill() {
        numbers = List.of(1, 2);
    }

    @Test
    @DisplayName("a test that passes")
    void passes() {
        assertThrows(IndexOutOfBoundsException.class, () -> numbers.get(2));
    }

    @ParameterizedTest
    @CsvSource("1, one")
    void fails(int number, String word) {
        assertEquals(word, "number " + number);
    }
}
