import static org.junit.Assert.assertEquals;

import org.junit.Test;

/** Uses what most tests for JUnit 4 use. */
public class VintageSample {
    @Test(timeout = 60_000)
    public void fails() {
        assertEquals("one", "two");
    }
}
