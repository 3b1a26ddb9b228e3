package restate.command.init;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.testing.CommandResult;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class InitFolderTest {
  private static final String ROW = "event_time,n\n2024-03-05T09:41:07Z,1\n";

  @TempDir Path folder;
  private TestPipeline pipeline;

  @BeforeEach
  void startWithoutAConfiguration() {
    pipeline = new TestPipeline(folder);
    TestFiles.delete(pipeline.path("restate.yaml"));
  }

  @ParameterizedTest
  @CsvSource({
    "2024030509-1.csv, 2024030509",
    "202403050945.csv, 202403050945",
    "202403050947.csv, 2024030509",
    "20240305094700_a.csv, 2024030509",
    "20240305/09/a.csv, 2024030509",
    "2024/3/5/9/a.csv, 2024030509",
    "24-03-05/0950/events.1, 2024030509",
    "a_240305_09.csv, 2024030509",
    "a_05-03-2024_09.csv, 2024030509",
    "a_03-05-2024.csv, 20240305",
    "2024/Mar/05/09/a.csv, 2024030509",
    "y=2024/m=03/d=05/h=09/m=00/PT1H.json, 2024030509",
    "dt=2024-03-05/region=eu/hour=9/part-0, 2024030509",
    "ds=20240305/000000_0, 20240305",
    "t/dt=2024-03-05/1_0_00000000001234567890.gz, 20240305",
    "ts=2024-03-05 09%3A00%3A00/part-0, 2024030509",
    "export_20240305-01.csv, 20240305",
    "a-2024-03-05T09.50.00.csv, 2024030509",
    "1709631000.csv, 2024030509",
    "2024-03-05--09/part-0-1, 2024030509",
    "date=2024-03-05/1709631000-ab.log, 2024030509",
    "2024-03-05/events-09.csv, 2024030509",
    "2024-03-05/part-00.csv, 20240305",
    "a/1709631000123456/b.csv, 2024030509",
  })
  void findsThePeriodInAnyCommonSpelling(String path, String period) {
    pipeline.land(path, ROW);

    pipeline.ok("init", "landing");

    assertThat(pipeline.ok("status").each("files", "process_time"))
        .as(configuration())
        .containsExactly(period);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "received_at,sent_at,occurred_at~$X,$X,$T",
        "ended_at,started_at,birth_date~$X,$T,$X",
        "event_date,created_at~2024-03-04,$T",
        "id,phone,ts~1709000000,1709000001,1709631667000",
        "end_date,end_time,start_date,start_time~2024-03-06,10:00,2024-03-05,09:41:07",
        "a,2024-03-05,09:41:07,1",
        "when,n~05/03/2024 09:41:07,1",
        "when,n~3/5/2024 9:41:07 AM,1",
        "Date;Time~05.03.2024;09:41:07",
        "{'created_at':'Tue Mar 05 09:41:07 +0000 2024'}",
        "{'user':{'created_at':'$X'},'meta':{'received':'$X','dt':'$T'}}",
        "{'ts':'$T'}~{'time':'$T'}",
        "client_event_time,event_time~$X,$T",
        "event_date,event_time~20240305,094107",
        "{'ts_ms':1709773323000,'source':{'ts_ms':1709631667000}}",
        "{'timestamp':'$X','value':'{\\'event_time\\':\\'$T\\'}'}",
        "2024-03-05 09:41:07,000 INFO [main] up, at last",
        "o b [05/Mar/2024:09:41:07 +0000] ip r id REST.GET k 'GET /k HTTP/1.1' 200 - 1 - 7 - '-' 'a b' - x",
        "tls 2.0 2024-03-05T09:41:07 lb 'h2','http/1.1' -",
        "{'generated':'$X','data':{'items':[{'at':'$T'}]}}",
        "{'event_time':'$T','items':[{'at':'$X'}]}",
        "{'timestamp':'$X','batch':[{'created_at':'$T'}]}",
        "{'sentAt':'$X','hits':[{'timestamp':'$T'}]}~{'sentAt':'$X','hits':[]}",
        "{}~{'a':[{'tags':[{'k':1}],'b':[{},{'spans':[{'start_time':'$T','events':[{'time':'$X'}]}]}]}]}",
        "{'created_at':'$T','events':[{'sent_at':'$X'}]}",
        "{'owner':'1','logEvents':[{'timestamp':1709631667000}]}{'logEvents':[]}",
      })
  void findsTheTimeAtWhichTheEventHappened(String text) {
    pipeline.land(
        "2024030509-1",
        text.replace('~', '\n')
            .replace('\'', '"')
            .replace("$T", "2024-03-05T09:41:07Z")
            .replace("$X", "2024-03-07T01:02:03Z"));

    pipeline.ok("init", "landing");

    JsonNode file = pipeline.ok("check", "landing").json().at("/files/0");
    assertThat(file.get("event_hours").fieldNames())
        .toIterable()
        .as(configuration())
        .containsExactly("2024030509");
    assertThat(file.get("first_rows").toString()).contains("2024-03-05T09:41:07Z");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "station | 5379.10 5379.1 | string",
        "app_version | 1.5 2.5 | string",
        "price | 12.50 3.99 4 | decimal(38,2)",
        "depth | 1.5 2.25 3.0 | double",
        "x | 1.10 1.1 | string",
        "x | 0.12345678901234568 1.5 | double",
        "x | 0.12345678901234567 1.5 | string",
        "x | 1.5e999 | string",
        "x | -0 1 | string",
        "x | 9007199254740993 0.5 | string",
        "x | 13/01/1990 | string",
      })
  void typeChangesNoValue(String name, String values, String type) {
    pipeline.land(
        "2024030509.csv",
        "event_time,"
            + name
            + "\n"
            + Splitter.on(' ')
                .splitToStream(values)
                .map(value -> "2024-03-05T09:41:07Z," + value + "\n")
                .collect(joining()));

    pipeline.ok("init", "landing");

    assertThat(configuration()).containsPattern("\n  " + name + ": " + Pattern.quote(type) + "\\s");
  }

  @Test
  void samplesManyFilesAndSaysWhatItChose() {
    pipeline.land("2024030508.csv", "sent_at,at,N\n2024-03-05T08:00:01Z,2024-03-05T08:00:01Z,1\n");
    pipeline.land(
        "2024030509.csv",
        "sent_at,at,n,later\n2024-03-05T09:00:01Z,2024-03-05T09:00:01Z,1.5,x\n,,,y\n");
    pipeline.land("2024030509.csv.md5", "d41d8");
    pipeline.land("notes.txt", "hello");

    CommandResult init = pipeline.ok("init", "landing");

    assertThat(configuration())
        .contains(
            "event-time: at",
            "other candidates: sent_at",
            "n: double",
            "later: string",
            "delimiter: comma",
            "ignore: [\"*.md5\"]");
    assertThat(init.texts("warnings"))
        .satisfiesExactly(
            warning -> assertThat(warning).contains("1 of 3 records tried would be rejected"),
            warning -> assertThat(warning).contains("would not be loaded: notes.txt"));
    assertThat(pipeline.run("check", "--max-rejects", "1", "landing").exits(0).out())
        .contains(
            "period 2024030508, 1 row", "\"n\":1.5", "notes.txt: its name gives no process time");
  }

  @Test
  void keysThatDifferOnlyInCaseGetColumnsOfTheirOwn() {
    pipeline.land(
        "2024030509.json",
        "{\"@timestamp\":\"2024-03-05T09:41:07Z\",\"Os\":\"a\",\"os\":\"b\",\"p\":{\"U\":1,\"u\":2},\"\":3}");

    pipeline.ok("init", "landing");

    assertThat(
            pipeline
                .ok("check", "landing")
                .json()
                .at("/files/0/first_rows/0")
                .toString()
                .replace('"', '\''))
        .isEqualTo(
            "{'timestamp':'2024-03-05T09:41:07Z','os':'a','os_2':'b','p':{'U':'1','u':'2'},'column_5':3,'rest':null}");
  }

  @Test
  void saysWhatToPassWhenItCannotTell() {
    pipeline.run("init", "landing").exits(2).says("There is no file");
    pipeline.land("2024030509.log", "Mar 5 at nine: started\nMar 5 at ten: stopped again\n");
    pipeline
        .run("init", "landing")
        .exits(2)
        .says("--event-time", "--source time-format=", "line-pattern");
    TestFiles.write(
        pipeline.path("landing/2024030509.log"), new byte[] {9, 8, 1, 2, 3, 4, 5, 6, 7, 0});
    pipeline.run("init", "landing").exits(3).says("--source protobuf.descriptor=");
    pipeline
        .run("init", "landing", "--source", "fromat=orc")
        .exits(2)
        .says("Did you mean source.format");
    assertThat(pipeline.path("restate.yaml")).doesNotExist();
  }

  @Test
  void asksWhichOfSeveralArraysHoldsTheEvents() {
    String events = "[{\"at\":\"2024-03-05T09:41:07Z\"}]";
    pipeline.land("2024030509.json", "{\"clicks\":" + events + ",\"sales\":" + events + "}");
    pipeline.run("init", "landing").exits(2).says("several arrays: clicks, sales");
  }

  @Test
  void sparksNameAloneChangesNoValue() {
    pipeline.land(
        "2024030509/part-00000-5d1c0e52-98ab-4c11-8f30-7be2a6c4d901-c000.csv",
        "at,path\n2024-03-05T09:41:07Z,\"C:\\temp, x\"\n");

    pipeline.ok("init", "landing");

    assertThat(pipeline.ok("check", "landing").json().at("/files/0/first_rows/0/path").asText())
        .isEqualTo("C:\\temp, x");
  }

  @Test
  void orderOfDayAndMonthIsNeverGuessed() {
    pipeline.land("export.csv", "at,n\n05/03/2024 09:41,1\n");

    assertThat(pipeline.ok("init", "landing").texts("warnings"))
        .anyMatch(warning -> warning.contains("d/M/yyyy") && warning.contains("M/d/yyyy"));
    assertThat(configuration()).contains("period-from: modified", "# time-format: auto");
  }

  @Test
  void findsEscapesBelowMegabytesOfPlainRows() {
    String row = "2024-03-05T09:41:07Z," + "x".repeat(400) + ",";
    pipeline.land(
        "2024030509.csv",
        "event_time,text,note\n" + (row + "a\n").repeat(5_000) + row + "\"a \\\"b\\\", c\"\n");

    pipeline.ok("init", "landing");

    assertThat(configuration()).contains("escapes: backslash");
  }

  private String configuration() {
    return TestFiles.read(pipeline.path("restate.yaml"));
  }
}
