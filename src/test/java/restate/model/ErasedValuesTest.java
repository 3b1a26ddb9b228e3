package restate.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.storage.Json;

class ErasedValuesTest {
  private final ErasedValues values =
      ErasedValues.of("id", "salt", List.of("user-12", "7", "a@b.org"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "id=user-12&x|id=***&x|true",
        "user-12PLAY|***PLAY|true",
        "user-123|user-123|false",
        "user-12-b|***-b|false",
        "2017_user-12.csv|2017_***.csv|false",
        "7,17,7a,2017-7-1,7|***,17,7a,2017-7-1,***|true",
        "x.a@b.org|x.***|false",
        "<a@b.org>.|<***>.|true"
      })
  void valueThatIsPartOfAnotherIsNotFoundButIsStillHidden(
      String text, String redacted, boolean found) {
    assertThat(values.redact(text)).isEqualTo(redacted);
    assertThat(values.occursIn(text, 0)).isEqualTo(found);
  }

  @Test
  void storedFormHasNoValueAndDependsOnTheSalt() {
    assertThat(Json.text(values)).doesNotContain("user-12", "a@b");
    assertThat(values.hashes())
        .hasSize(3)
        .doesNotContainAnyElementsOf(
            ErasedValues.of("id", "other", List.of("user-12", "7")).hashes());
  }
}
