package restate.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.testing.CheckRunner;

class LogFormatsTest {
  @TempDir Path folder;

  @Test
  void w3cFieldsMayChangeWithinAFile() {
    CheckRunner checker =
        new CheckRunner(
                folder, "event_time: {type: timestamp, join: [date, time]}, a: string, cs_b: int")
            .source("max-rejects: 1");
    String time = "2017-01-11 21:01:43.588 ";

    assertThat(
            checker.rows(
                "#Fields: date time a\n"
                    + time
                    + "\"x y\"\n"
                    + time
                    + "x y\n#Remark: restart\n#Fields: date time cs(B) a\n"
                    + time
                    + "7 -\n"))
        .containsExactly("[$T,`x y`,null]", "[$T,null,7]");
    assertThat(checker.report().at("/rejects/0/reason").asText())
        .isEqualTo("the line has 4 fields, where #Fields names 3");
    checker.source("format: w3c").check(time + "x\n").exits(3).says("no #Fields line");
  }

  @Test
  void zeekValuesFollowTheirDeclaredTypes() {
    CheckRunner checker =
        new CheckRunner(
            folder,
            "event_time: {type: timestamp, from: ts}, ok: boolean, s: string, v: array<int>");
    String top = "#fields\tts\tok\ts\tv\n#types\ttime\tbool\tstring\tvector[count]\n";

    assertThat(
            checker.rows(
                top
                    + "1484168503.588000\tT\ta\\x09\\xc3\\xa9\t1,-\n1484168503.588\t-\t(empty)\t(empty)\n"))
        .containsExactly("[$T,true,`a\\té`,[1,null]]", "[$T,null,``,[]]");
  }

  @Test
  void regexGroupsAreFields() {
    CheckRunner checker =
        new CheckRunner(folder, "a: string, b: int")
            .source(
                "line-pattern: '(?P<event_time>\\S+) (?<a>\\(?<x>|\\w+)(?: (?<b>\\d+))?', max-rejects: 1");

    assertThat(checker.rows("$T x 1\n$T y\n$T y z\n"))
        .containsExactly("[$T,`x`,1]", "[$T,`y`,null]");
    assertThat(checker.report().at("/rejects/0/reason").asText())
        .contains("does not match source.line-pattern");
  }

  @Test
  void patternThatBacktracksWithoutEndIsStopped() {
    CheckRunner checker =
        new CheckRunner(folder, "a: string")
            .source(
                "line-pattern: '(?<event_time>\\S+) (?<a>(?:.*a){20}|(?:b|c)*)!', max-rejects: 100%");

    assertThat(checker.rows("$T " + "a".repeat(60) + "\n$T b!\n")).containsExactly("[$T,`b`]");
    assertThat(checker.report().at("/rejects/0/reason").asText()).contains("too many steps");
    checker
        .check(("$T " + "a".repeat(60) + "\n").repeat(200))
        .exits(3)
        .says("on more than 100 lines");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "format: regex | needs source.line-pattern",
        "line-pattern: '.*' | name a group",
        "format: orc, records: a | is for the format jsonl"
      })
  void keysThatDoNotGoTogetherAreNamed(String source, String message) {
    new CheckRunner(folder, "a: string").source(source).check("").exits(2).says(message);
  }
}
