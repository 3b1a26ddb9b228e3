package restate.rows.convert;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Strings;
import java.nio.file.Path;
import java.text.DateFormatSymbols;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import restate.testing.CheckRunner;

class TimeParserTest {
  private CheckRunner checker;

  @BeforeEach
  void configure(@TempDir Path folder) {
    checker = new CheckRunner(folder, "s: string");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "| 2017-01-11T21:01:43Z | 2017-01-11T21:01:43Z",
        "| 2017-01-11 21:01:43.123456789 | 2017-01-11T21:01:43.123456789Z",
        "| 2017-01-12T02:31:43,5+0530 | 2017-01-11T21:01:43.500Z",
        "| 2017-01-11 16:01 -05 | 2017-01-11T21:01:00Z",
        "| 2017/1/11 | 2017-01-11T00:00:00Z",
        "| 1484168503 | 2017-01-11T21:01:43Z",
        "| 1484168503588 | 2017-01-11T21:01:43.588Z",
        "| 1484168503588001 | 2017-01-11T21:01:43.588001Z",
        "| 4/13/2014 0:01:00 | 2014-04-13T00:01:00Z",
        "| 13.4.2014 12:01 AM | 2014-04-13T00:01:00Z",
        "| 4/4/2014 1:01 pm | 2014-04-04T13:01:00Z",
        "time-format: epoch-seconds | -1.5 | 1969-12-31T23:59:58.500Z",
        "time-format: epoch-millis | 1484168503 | 1970-01-18T04:16:08.503Z",
        "time-format: 'd/M/yyyy H:mm' | 1/2/2014 3:04 | 2014-02-01T03:04:00Z",
        "time-format: 'dd/MMM/yyyy:HH:mm:ss Z' | 11/JAN/2017:22:01:43 +0100 | 2017-01-11T21:01:43Z",
        "time-format: yyyyMMddHH | 2017011121 | 2017-01-11T21:00:00Z",
        "zone: Europe/Berlin | 2017-07-01 12:00:00 | 2017-07-01T10:00:00Z",
        "zone: Europe/Berlin | 2017-07-01T12:00:00Z | 2017-07-01T12:00:00Z",
        "zone: America/Los_Angeles, time-format: 'yyyy-MM-dd HH:mm z' | 2017-11-05 01:30 PST | 2017-11-05T09:30:00Z",
        "zone: Europe/London, time-format: 'yyyy-MM-dd HH:mm z' | 2017-07-11 21:00 BST | 2017-07-11T20:00:00Z",
        "zone: Europe/London, time-format: 'yyyy-MM-dd HH:mm z' | 2017-07-11 21:00 GMT | 2017-07-11T21:00:00Z",
        "time-format: 'yyyy-MM-dd HH:mm VV' | 2017-07-11 21:00 Europe/Paris | 2017-07-11T19:00:00Z",
        "| 2017-01-11 22:01:43 CET | 2017-01-11T21:01:43Z",
        "| 2017-07-11 13:00 PST | 2017-07-11T21:00:00Z",
        "| 2017-01-11 22:01:43 GMT+1 | 2017-01-11T21:01:43Z",
        "| 1/13/2017 4:00 PM EST | 2017-01-13T21:00:00Z",
        "| 2017-01-11T22:01:43+01:00[Europe/Paris] | 2017-01-11T21:01:43Z",
        "zone: Asia/Shanghai | 2017-01-12 05:00 CST | 2017-01-11T21:00:00Z",
        "zone: Europe/Dublin | 2017-07-11 22:00 IST | 2017-07-11T21:00:00Z",
        "zone: '+05:30' | 2017-01-12 02:30 IST | 2017-01-11T21:00:00Z",
        "zone: America/New_York | 2017-07-11 17:00 ET | 2017-07-11T21:00:00Z",
        "time-format: 'd.M.yyyy H:mm' | 11.1.2017 23:00 +0200 | 2017-01-11T21:00:00Z",
        "time-format: 'yyyy-MM-dd HH:mm z' | 2017-07-11 13:00 PST | 2017-07-11T21:00:00Z",
        "time-format: 'yyyy-MM-dd HH:mm ''JST''' | 2017-07-12 06:00 JST | 2017-07-11T21:00:00Z",
        "zone: Europe/Berlin | 1484168503 | 2017-01-11T21:01:43Z",
        "zone: Europe/Berlin | 2017-10-29 02:30:00 | 2017-10-29T00:30:00Z",
        "zone: Europe/Berlin | 2017-03-26 02:30:00 | 2017-03-26T01:30:00Z"
      })
  void timeIsRead(String source, String text, String utc) {
    assertThat(checker.source(Strings.nullToEmpty(source)).rows(text + "\tx"))
        .containsExactly(("[`" + utc + "`,`x`]").replace("`" + CheckRunner.TIME + "`", "$T"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "| 2017-02-30T10:00:00Z | no such date",
        "| 2017-01-11T24:00:00Z | no such date",
        "| 2/30/2017 1:00 | no such date",
        "| 2017-01-11T21:01:43.1234567891Z | not a time",
        "| 2017-01-11 21:01:43 XYZ | not a time",
        "| 0000-01-01 | outside the years",
        "| 2017011121 | Set source.time-format",
        "| 20170111 | Set source.time-format",
        "| 170111210143 | Set source.time-format",
        "| 2017011121014358 | Set source.time-format",
        "| 1.48417E+12 | Set source.time-format",
        "time-format: 'yyyy-MM-dd HH:mm z' | 2017-01-11 21:00 IST | not what source.zone is called",
        "| 2017-01-11 21:00 AZT | none that restate knows",
        "| 2017-01-11 21:00 CST | several meanings",
        "| 2017-07-11 21:00 BST | several meanings",
        "zone: America/New_York | 2017-01-11 21:00 CST | several meanings",
        "zone: Europe/Berlin | 2017-01-11 21:00 IST | several meanings",
        "time-format: 'yyyy-MM-dd HH:mm v' | 2017-01-11 21:00 CT | several meanings",
        "time-format: 'yyyy-MM-dd HH:mm zzzz' | 2017-01-11 21:00 Central Standard Time | source.zone",
        "| 2017-01-11T21:00Z +01:00 | not a time",
        "| 0 | Set source.time-format",
        "| 4/5/2014 0:01:00 | no date in the file settles it. Set source.time-format",
        "| 1969-12-31T23:59:59.5Z | ORC would store",
        "| \\N | needs an event time",
        "time-format: 'd/M/yyyy' | 30/2/2017 | no time in source.time-format",
        "time-format: epoch-seconds | 1484168503588 | outside the years"
      })
  void doubtfulOrImpossibleTimeIsRefused(String source, String text, String message) {
    checker.source(Strings.nullToEmpty(source)).check(text + "\tx").exits(3).says(message);
  }

  @ParameterizedTest
  @ValueSource(strings = {"YYYY-MM-dd", "yyyy-MM-dd hh:mm", "HH:mm", "%Y-%m-%d", "epoch"})
  void patternThatGivesNoPointInTimeIsAConfigurationError(String pattern) {
    checker
        .source("time-format: '" + pattern + "'")
        .check("")
        .exits(2)
        .says("source.time-format cannot be");
  }

  @Test
  void noAbbreviationMeansMoreInAPatternThanWithoutOne() {
    String lines =
        Stream.of(DateFormatSymbols.getInstance(Locale.US).getZoneStrings())
            .flatMap(names -> Stream.of(names[2], names[4]))
            .filter(name -> name.matches("[A-Z]+"))
            .distinct()
            .map(name -> "2017-07-11 21:00 " + name + "\t" + name + "\n")
            .collect(joining());
    List<String> plain = checker.source("max-rejects: 1000").rows(lines);

    assertThat(checker.source("max-rejects: 1000, time-format: 'yyyy-MM-dd HH:mm z'").rows(lines))
        .hasSizeGreaterThan(30)
        .isSubsetOf(plain)
        .noneMatch(row -> row.matches(".*`(CST|CDT|IST|BST|AST|GST|SST|AMT)`]"));
  }
}
