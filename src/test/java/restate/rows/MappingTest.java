package restate.rows;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.testing.CheckRunner;
import restate.testing.CommandResult;

class MappingTest {
  private static final String REST = "rest: {type: string, from: $rest}";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "a: {type: string, from: [x, y]} | 'x':null,'y':'2' | `2`",
        "a: {type: string, from: [x, y]} | 'y':'2','x':'1' | `1`",
        "a: {type: string, from: [x, y]} | 'x':'' | ``",
        "a: {type: string, from: m.k} | 'M':{'K':1} | `1`",
        "a: {type: string, from: m.k} | 'm':'{\\'k\\':1}' | `1`",
        "a: {type: string, from: m.k}, m: string | 'm':{'k':1},'m.k':2 | `2`,`{\\\"k\\\":1}`",
        "a: {type: string, from: Os}, b: {type: string, from: os} | 'os':2,'Os':1 | `1`,`2`",
        "a: {type: string, from: Os}, b: {type: string, from: os} | 'os':2 | null,`2`",
        "user_id: string, b: {type: string, from: userId} | 'userId':2,'user_id':1 | `1`,`2`",
        "a: {type: string, join: [x, y, z]} | 'z':'c','x':1 | `1 c`",
        "a: {type: string, from: $file}, b: {type: int, from: $line} | 'x':null | `file`,1",
      })
  void columnsTakeTheFieldsThatTheyName(String columns, String fields, String values) {
    assertThat(new CheckRunner(folder, columns).rows(record(fields)))
        .containsExactly("[$T," + values + "]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "a: string | 'a':1 | null",
        "a: {type: string, from: m.k} | 'm':{'k':1,'j':[2.50]},'z':true | {'m':{'j':[2.50]},'z':true}",
        "a: {type: string, from: [x, y]} | 'x':1,'y':2 | {'y':2}",
        "a: 'struct<k:int>' | 'a':{'k':1,'new':2} | {'a':{'new':2}}",
        "a: 'array<struct<k:int>>' | 'a':[{'k':1},{'k':1,'new':2}] | {'a':[null,{'new':2}]}",
      })
  void restKeepsWhatNoColumnHolds(String columns, String fields, String rest) {
    CheckRunner checker = new CheckRunner(folder, columns + ", " + REST);
    checker.check(record(fields)).exits(0);

    assertThat(checker.report().at("/first_rows/0/rest").asText())
        .isEqualTo(rest.replace('\'', '"'));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "a: {type: string, from: m.k} | 'm':{'k':1,'j':2} | no column for the field \"m.j\"",
        "a: {type: string, from: os} | 'OS':1,'Os':2 | there twice",
        "a: {type: timestamp, join: [d, t]} | 'd':'2017-01-11' | a lacks its part \"t\"",
      })
  void recordThatWouldLoseSomethingIsAReject(String columns, String fields, String message) {
    new CheckRunner(folder, columns).check(record(fields)).exits(3).says("line 1", message);
  }

  @Test
  void headersAndPositionsAreMappedToo() {
    CheckRunner checker =
        new CheckRunner(
            folder,
            "id: int, f: {type: string, from: $file}, event_time: {type: timestamp, join: [date, time]}");
    String row = "7,2017-01-11,21:01:43.588\n";

    assertThat(checker.rows("Time;ID;Date\n21:01:43.588;7;2017-01-11\n"))
        .containsExactly("[7,`file`,$T]");
    assertThat(checker.rows(row)).containsExactly("[7,`file`,$T]");
    checker.check("id,date,time,other\n").exits(3).says("no column for \"other\"");
    checker.check("id,id,date,time\n").exits(3).says("\"id\" twice");
    assertThat(
            checker.source("ignore-fields: [pass_word]").rows("Pass Word,id,date,time\nx," + row))
        .containsExactly("[7,`file`,$T]");
  }

  @Test
  void ignoredFieldsShowNowhere() {
    CheckRunner checker =
        new CheckRunner(folder, "n: int, who: string, " + REST)
            .source("ignore-fields: [password, who.pin, list.key], max-rejects: 9");
    String secrets = "'Password':'hush','who':{'pin':'hush','name':'a'},'list':[{'key':'hush'}]";
    String json =
        String.join(
            "\n",
            record(secrets),
            record(secrets + ",'n':'x'"),
            record("'password':hush"),
            record("'who':'{\\'pin\\':\\'hush'"));

    for (String file :
        List.of(json, "event_time,password,n\n$T,hush,1\n$T,hush,x\n$T,hush\n$T,\"hush\"x,1\n")) {
      CommandResult rows = checker.check(file).exits(0);

      assertThat(rows.out() + rows.err() + checker.report())
          .doesNotContain("hush")
          .contains("which is not an int");
      assertThat(checker.report().get("rejected").asInt()).isGreaterThanOrEqualTo(2);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a: {from: x} | | needs a type",
        "a: {type: string, form: x} | | Did you mean columns.a.from",
        "a: {type: string, join: [x]} | | two or more",
        "a: {type: int, from: $rest} | | does not fit",
        "a: {type: string, from: [x, $file]} | | stand alone",
        "a: string | ignore-fields: a | which the column a reads",
      })
  void mistakesInTheConfigurationAreNamed(String columns, String source, String message) {
    new CheckRunner(folder, columns)
        .source(source == null ? "" : source)
        .check("")
        .exits(2)
        .says(message);
  }

  private static String record(String fields) {
    return ("{'event_time':'$T'," + fields + "}").replace('\'', '"');
  }
}
