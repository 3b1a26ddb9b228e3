package restate.rows.convert;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.testing.CheckRunner;

class DecimalMarkTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "double | 1,234 |   1 | 2,5 |  1 | 1.234",
        "double | 1,234 | 300 | 2,5 | 20 | 1.234",
        "double | 1.234 | 300 | 2.5 |  1 | 1.234",
        "bigint | 1.000 |   2 | 2.0 |  2 | 1"
      })
  void clearMarkLoads(
      String type, String ambiguous, int many, String certain, int few, String value) {
    assertThat(checker(type).rows(rows(ambiguous, many) + rows(certain, few)).get(0))
        .isEqualTo("[$T," + value + "]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "double | 1,234 | 200 | 2,5 | too few numbers settle it: 1 of 201",
        "bigint | 1,000 | 200 | 2,0 | too few numbers",
        "bigint | 1.000 | 200 | 2.0 | could separate thousands",
        "double | 1.234 |   1 | 2,5 | could separate thousands"
      })
  void oneNumberDoesNotMakeTheOthersAThousandTimesSmaller(
      String type, String ambiguous, int many, String certain, String why) {
    checker(type)
        .check(rows(certain, 1) + rows(ambiguous, many))
        .exits(3)
        .says(why, "source.decimal-mark");
  }

  @Test
  void fileWithBothMarksNeedsTheKey() {
    String text = rows("2,5", 5) + rows("2.5", 5) + rows("1,234", 1);

    checker("double")
        .source("max-rejects: 100%")
        .check(text)
        .exits(3)
        .says("with a point and with a comma");
    assertThat(checker("double").source("decimal-mark: comma, max-rejects: 5").rows(text))
        .endsWith("[$T,1.234]");
  }

  private static String rows(String number, int count) {
    return ("$T;" + number + "\n").repeat(count);
  }

  private CheckRunner checker(String type) {
    return new CheckRunner(folder, "v: " + type);
  }
}
