package restate.rows.convert;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.testing.CheckRunner;

class ValueParserTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "bigint | +007 | 7",
        "bigint | 1.2e1 | 12",
        "bigint | -9223372036854775808 | -9223372036854775808",
        "double | 12,5 | 12.5",
        "double | 0,125 | 0.125",
        "double | 1.234 | 1.234",
        "double | -inf | `-Infinity`",
        "decimal(5,2) | 1.250 | 1.25",
        "boolean | FALSE | false",
        "date | 2017-01-11 00:00:00 | `2017-01-11`",
        "string | NULL | `NULL`",
        "string | 007 | `007`"
      })
  void valueIsRead(String type, String text, String json) {
    assertThat(checker(type).rows("$T\t" + text)).containsExactly("[$T," + json + "]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "bigint | 12.7 | not a bigint",
        "bigint | 9223372036854775808 | out of range",
        "bigint | 1e9999 | out of range",
        "bigint | 1.000 | could separate thousands",
        "bigint | 1,000 | could separate thousands",
        "bigint | １２ | not a bigint",
        "tinyint | 128 | out of range",
        "double | 1,234 | source.decimal-mark",
        "double | 1,234.5 | not a double",
        "double | 1d | not a double",
        "double | 1e-999 | out of range",
        "float | 1e39 | out of range",
        "decimal(5,2) | 1.2345 | more fraction digits",
        "decimal(5,2) | 1000 | out of range",
        "varchar(2) | abc | too long",
        "boolean | maybe | not a boolean",
        "binary | ?? | not Base64",
        "date | 2017-01-11 10:00 | has a time of day",
        "array<int> | 1,2 | not an array<int> in JSON"
      })
  void valueThatDoesNotFitIsRejected(String type, String text, String message) {
    checker(type).check("$T\t" + text).exits(3).says("line 1: v is \"" + text + "\"", message);
  }

  @Test
  void textThatCouldDriveATerminalIsSpelledOutInMessages() {
    checker("int").check("$T\t\u001b[2J").exits(3).says("\\u001b[2J");
  }

  private CheckRunner checker(String type) {
    return new CheckRunner(folder, "v: '" + type + "'");
  }
}
