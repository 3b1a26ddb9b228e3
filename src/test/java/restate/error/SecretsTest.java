package restate.error;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SecretsTest {
  @Test
  void secretThatContainsAnotherIsMaskedWhole() {
    List.of("tulip-7", "tulip-7-and-more", "more-of-tulip-7").forEach(Secrets::register);

    assertThat(Secrets.redact("tulip-7-and-more, more-of-tulip-7")).isEqualTo("***, ***");
  }
}
