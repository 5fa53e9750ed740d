import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EdgeTest {
    @Test
    void noNumbers() {
        assertThrows(IllegalArgumentException.class, () -> Starter.mean(new int[0]));
    }

    @ParameterizedTest
    @CsvSource({"-3, -4, -3.5", "2147483647, 2147483647, 2147483647"})
    void twoNumbers(int first, int second, double mean) {
        assertEquals(mean, Starter.mean(new int[] {first, second}), 1e-9);
    }
}
