import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class StarterTest {
    @Test
    void oneNumber() {
        assertEquals(4.0, Starter.mean(new int[] {4}), 1e-9);
    }

    @Test
    void keepsTheFraction() {
        assertEquals(1.5, Starter.mean(new int[] {1, 2}), 1e-9);
    }
}
