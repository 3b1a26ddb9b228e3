package restate.format.json;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.format.record.InputLimits;
import restate.testing.CheckRunner;

class JsonLayoutsTest {
  private CheckRunner checker;

  @BeforeEach
  void configure(@TempDir Path folder) {
    checker =
        new CheckRunner(folder, "n: int, line: {type: int, from: $line}").source("max-rejects: 9");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "AB",
        "A B",
        "A\tB",
        "A\nB\n",
        "A\r\nB",
        "A\rB\r",
        "\u001eA\n\u001eB\n",
        "A\n\uFEFFB",
        "[A,B]",
        "[\n A,\n B\n]\n",
        "[A]\n[B]",
        "[][A,B]"
      })
  void recordsMayBeSeparatedInAnyWay(String layout) {
    assertThat(checker.rows(spell(layout))).containsExactly("[$T,1,1]", "[$T,2,2]");
    assertThat(checker.report().get("rejected").asInt()).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "A{'n':}B",
        "A\n{'n':\nB",
        "A\n{'n':[\nB\n",
        "A\n{'n':'cut\nB",
        "A\n{'n':1},'x':2}\nB",
        "A\nwords\nB",
        "A{'n':1,'n':1}B",
        "[A,7,B]",
        "[A,{'n':1,'n':1},B]"
      })
  void brokenRecordCostsOnlyItself(String layout) {
    assertThat(checker.rows(spell(layout))).containsExactly("[$T,1,1]", "[$T,2,3]");
    assertThat(checker.report().at("/rejects").findValuesAsText("line")).containsExactly("2");
  }

  @Test
  void indentedRecordsKeepTheirLines() {
    String record = "{\n  'event_time': '$T',\n  'n': 1\n}\n";

    assertThat(checker.rows(spell(record + record.replace(",", "") + record)))
        .containsExactly("[$T,1,1]", "[$T,1,9]");
    assertThat(checker.report().at("/rejects").findValuesAsText("line")).containsExactly("5");
  }

  @Test
  void recordsMayBeWrappedInDocuments() {
    checker.source("records: data.Items");

    assertThat(
            checker.rows(
                spell(
                    "{'x':[{}],'data':{'items':[A],'y':{}},'z':1}{'data':{'Items':null}} {'data.Items':[B]}")))
        .containsExactly("[$T,1,1]", "[$T,2,2]");
    checker
        .check(spell("{'data':{'Items':[A]}}{'data':{}}"))
        .exits(3)
        .says("no array at \"data.Items\"");
    checker
        .check(spell("{'data':{'Items':[A,B]}"))
        .exits(3)
        .says("truncated or broken", "after 2 records");
  }

  @ParameterizedTest
  @ValueSource(strings = {"AB{'n':", "[A,B", "[A,B,"})
  void fileThatEndsInsideItsJsonIsRefused(String layout) {
    checker.check(spell(layout)).exits(3).says("truncated");
  }

  @Test
  void limitIsOnARecordAndNotOnALine() {
    String record = spell("{'event_time':'$T'" + " ".repeat(1 << 20) + "}");

    assertThat(checker.rows(record.repeat(20))).hasSize(20);
    checker
        .check(spell("A{'n':'" + "x".repeat(InputLimits.RECORD_BYTES) + "'}"))
        .exits(3)
        .says("line 2 is longer than the limit");
  }

  private static String spell(String layout) {
    return layout
        .replace("A", "{'event_time':'$T','n':1}")
        .replace("B", "{'event_time':'$T','n':2}")
        .replace('\'', '"');
  }
}
