package restate.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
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
        "ticket 7|ticket 7|true",
        "17,7a,2017-7-1|17,7a,2017-7-1|false",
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

  @Test
  void valuesInAnyCaseStayApartFromExactOnes() {
    ErasedValues anyCase = ErasedValues.inAnyCase("id", "salt", List.of("Ann@b.org", "İpek@b.org"));

    assertThat(anyCase.contains("aNN@B.ORG")).isTrue();
    assertThat(anyCase.redact("from ANN@b.org and İpek@B.org")).isEqualTo("from *** and ***");
    assertThat(ErasedValues.merged(Stream.of(values, anyCase)))
        .noneMatch(merged -> merged.contains("A@B.ORG"))
        .anyMatch(merged -> merged.contains("ANN@B.ORG"));
  }
}
