package restate.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import restate.testing.CheckRunner;
import restate.testing.CommandResult;

class CsvReaderTest {
  private static final List<String> ROWS = List.of("[$T,`Café`,1]", "[$T,`b`,null]");

  private CheckRunner checker;

  @BeforeEach
  void configure(@TempDir Path folder) {
    checker = new CheckRunner(folder, "user_name: string, n: bigint");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "$T\tCafé\t1\n$T\tb\t\\N",
        "\uFEFF$T,Café,1\r\n\r\n   \r\n$T,b,\r\n,,\r\n",
        "$T;Café;1\r$T;b;NULL\r",
        "$T|Café| 1 \n$T|b|\n",
        "n,event_time,user_name\r\r\n1,$T,Café\r\r\n,$T,b\r\r\n",
        "$T,Café,1\r$T,b,\r\n",
        "Exported,2017-01-12,\nn,event_time,user_name\n1,$T,Café\n\"N\",\"event_time\",\"user_name\"\n,$T,b\n",
        "$T\u0001Café\u00010001\n$T\u0001b\u0001\\N\n",
        "$T,Café,1,\n$T,b,,\n",
        "$T, Café, 1.0\n$T, \"b\", \n",
        "$T, Café, 1\n$T,\"b\", \n",
        "\"$T\"\t\"Café\"\t\"1\"\n\"$T\"\t\"b\"\t\"\"\n",
        "N,User Name ,EVENT_TIME\n1,Café,$T\n,b,$T\n",
        "Export of 2017-01-12\nRows:;2\n\neventTime;userName;n;\n$T;Café;1;\n$T;b;;\n",
        "sep=;\nevent_time;user_name;n\n$T;Café;1\n\uFEFFevent_time;user_name;n\n$T;b;\n"
      })
  void everySpellingGivesTheSameRows(String text) {
    assertThat(checker.rows(text)).isEqualTo(ROWS);
  }

  @Test
  void damagedByteInUtf8CostsOnlyItsLine() {
    byte[] bytes =
        (CheckRunner.TIME + "\tx?\t1\n" + CheckRunner.TIME + "\tCafé\t1\n").getBytes(UTF_8);
    bytes[CheckRunner.TIME.length() + 2] = (byte) 0xe9;

    assertThat(checker.source("max-rejects: 1").rows(bytes)).containsExactly(ROWS.get(0));
  }

  @Test
  void quotedValueKeepsDelimitersBreaksAndTheNullMarker() {
    assertThat(checker.rows("$T,\"a,\"\"b\"\"\r\n\nc\rd\",1\n$T,\"\\N\",2\n$T,5\" disk,3\n"))
        .containsExactly(
            "[$T,`a,\\\"b\\\"\\r\\n\\nc\\rd`,1]", "[$T,`\\\\N`,2]", "[$T,`5\\\" disk`,3]");
  }

  @Test
  void tabFileKeepsItsQuotesUnlessItsWriterQuoted() {
    assertThat(checker.rows("$T\t\"a\"\t1\n")).containsExactly("[$T,`\\\"a\\\"`,1]");
    assertThat(checker.rows("$T\t\"a\t1\n$T\tb\"\t2\n"))
        .containsExactly("[$T,`\\\"a`,1]", "[$T,`b\\\"`,2]");
    assertThat(checker.rows("$T\t\"a\tb\"\t1\n")).containsExactly("[$T,`a\\tb`,1]");
    assertThat(checker.rows("$T|\"\"|1\n")).containsExactly("[$T,``,1]");
    assertThat(checker.source("quotes: true").rows("$T\t\"a\"\t1\n")).containsExactly("[$T,`a`,1]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "$T,\"a,1\n$T,b,\n$T,\"c\",3\n",
        "$T,\"a\"x,1\n$T,b,\n$T,c,3\n",
        "$T,\"a,1\n$T,b,\n$T,c,3"
      })
  void strayQuoteCostsOnlyItsOwnLine(String text) {
    assertThat(checker.source("max-rejects: 1").rows(text))
        .containsExactly(ROWS.get(1), "[$T,`c`,3]");
    assertThat(checker.report().at("/rejects/0/line").asInt()).isEqualTo(1);
  }

  @Test
  void twoStrayQuotesDoNotSwallowTheRowsBetweenThem() {
    checker.source("time-format: dd MMM yyyy, max-rejects: 2");

    assertThat(
            checker.rows("11 Jan 2017,\"big,1\n,no time,2\n11 Jan 2017,b,3\n11 Jan 2017,5\",4\n"))
        .containsExactly("[`2017-01-11T00:00:00Z`,`b`,3]", "[`2017-01-11T00:00:00Z`,`5\\\"`,4]");
  }

  @Test
  void breakInsideQuotesDoesNotHideOldMacLineEndsOrPadding() {
    assertThat(checker.rows("$T,\"a\nb\",1\r$T,c,2\r"))
        .containsExactly("[$T,`a\\nb`,1]", "[$T,`c`,2]");
    assertThat(checker.rows("event_time, user_name, n\n$T, \"a\nb\", \"1\"\n"))
        .containsExactly("[$T,`a\\nb`,1]");
  }

  @Test
  void rejectHasTheLineWhereItStartsAndItsWholeText() {
    checker.check("$T,\"a\nb\",1\n$T,\"c\r\nd\",x\n").exits(3);

    assertThat(checker.report().at("/rejects/0/line").asInt()).isEqualTo(3);
    assertThat(checker.report().at("/rejects/0/raw").asText())
        .isEqualTo(CheckRunner.TIME + ",\"c\r\nd\",x");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "$T,a~$T,b,1 | has 2 fields split at comma, where the columns call for 3",
        "$T,a,1~$T,b,2~$T,7,8, | has 4 fields",
        "$T,a,1,~$T,b,2,~$T,7, | has 2 fields",
        "event_time,user_name,n~$T,a | where the header has 3",
        "event_time,usr,n~$T,a,1 | no column for \"usr\", and no field for user_name",
        "time,user_name,n~$T,a,1 | no field for the event time",
        "event_time,n,N~$T,1,1 | \"N\" twice",
        ",event_time,user_name,n~0,$T,a,1 | no column for the field \"\"",
        "$T,a,1~event_time,n,user_name~$T,2,b | line 2 is a header, below lines that look like rows",
        "event_time,user_name,n~$T,a,1~event_time,n,user_name~$T,2,3 | line 3 is a second header",
        "$T,a,1~$T,\"cut sho | it is truncated"
      })
  void rowOrHeaderThatDoesNotFitIsNamed(String text, String message) {
    checker.check(text.replace('~', '\n')).exits(3).says(message);
  }

  @Test
  void extraColumnsCanBeIgnoredAndAbsentOnesAreNull() {
    checker.source("extra-columns: ignore");

    assertThat(checker.rows("$T,Café,1,x\n")).containsExactly(ROWS.get(0));
    CommandResult named =
        checker.check("new,user_name,event_time\nx,b,$T\n").says("no field for n");
    assertThat(CheckRunner.rows(named)).containsExactly(ROWS.get(1));
  }

  @Test
  void settingsOverrideDetection() {
    checker.source("delimiter: ':', header: true, null-marker: '-', time-format: epoch-millis");

    assertThat(checker.rows("a:b:c\n1484168503588:-:-\n1484168503588:\\N:1\n"))
        .containsExactly("[$T,null,null]", "[$T,`\\\\N`,1]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "\n\n", "\uFEFF", "event_time,user_name,n\n"})
  void fileWithoutRowsIsNoFault(String text) {
    assertThat(checker.rows(text)).isEmpty();
  }
}
