import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** Uses AssertJ, whose classes are large and slow to load. */
class AssertjSample {
    @Test
    void fails() {
        assertThat(1).isEqualTo(1);
        assertThat(true).isTrue();
        assertThat(List.of(1)).containsExactly(1);
        assertThat("one").isEqualTo("two");
    }
}
