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
        "id=user-12&x|id=***&x",
        "user-12PLAY|***PLAY",
        "user-123|user-123",
        "user-12-b|user-12-b",
        "7,17,7a,2017-7-1,7|***,17,7a,2017-7-1,***",
        "x.a@b.org <a@b.org>.|x.a@b.org <***>."
      })
  void valueIsFoundOnlyWhereItIsNotPartOfAnother(String text, String redacted) {
    assertThat(values.redact(text)).isEqualTo(redacted);
    assertThat(values.occursIn(text, 0)).isEqualTo(!text.equals(redacted));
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
