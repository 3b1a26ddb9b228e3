package restate.command.init;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.testing.CheckRunner;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.SampleFiles;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class InitTest {
  @TempDir Path folder;

  private TestPipeline pipeline;

  @BeforeEach
  void startWithoutAConfiguration() {
    pipeline = new TestPipeline(folder);
    TestFiles.delete(pipeline.path("restate.yaml"));
  }

  @Test
  void filesLayoutOffersKeysWhosePartitionsCheckShows() throws IOException {
    pipeline.land("2017011200-1.csv", "event_time,country\n2017-01-11 21:00:00,d/e\n");

    pipeline.ok("init", "--layout", "files", "landing");

    assertThat(settings()).contains("layout: files").noneMatch(line -> line.startsWith("route"));
    Path file = pipeline.path("restate.yaml");
    Files.writeString(
        file, Files.readString(file).replace("# partition-by: [", "partition-by: [country, "));
    assertThat(pipeline.run("check", "landing").exits(0).out())
        .contains("1 partition: country=d%2Fe/dt=2017-01-11");
  }

  @Test
  void hiveUrlInTheEnvironmentGetsAStateFolder() {
    pipeline.with("RESTATE_URL", "jdbc:hive2://127.0.0.1:1/");
    pipeline.land("2017011200-1.csv", "event_time,country\n2017-01-11 21:00:00,de\n");

    pipeline.ok("init", "--layout", "files", "landing");

    assertThat(settings()).contains("state: state");
    pipeline.ok("validate");
  }

  @Test
  void picksWideTypesThatAlsoSuitTheFilesBesideTheSample() {
    String header = "Zip Code,When,depth,count,Größe (m),process_time,note,ok\n";
    pipeline.land("20170112-1.csv", header + "01234,2017-01-11 21:00:00,5,1,\"1,5\",a,,true\n");
    pipeline.land("20170113-1.csv", header + "99999,2017-01-12 21:00:00,5.5,2,2,b,,false\n");

    CommandResult init =
        pipeline.ok("init", "--table", "quakes", "--grain", "day", "landing/20170112-1.csv");

    assertThat(settings())
        .containsExactly(
            "table: default.quakes",
            "landing: landing",
            "event-time: when",
            "columns:",
            "zip_code: string",
            "when: timestamp",
            "depth: double",
            "count: bigint",
            "größe_m: double",
            "process_time_: string",
            "note: string",
            "ok: boolean",
            "grain: day",
            "route: direct",
            "source:",
            "format: delimited",
            "delimiter: comma",
            "period: 1d");
    assertThat(init.texts("guesses")).hasSize(3).anyMatch(guess -> guess.contains("leading zeros"));
    assertThat(pipeline.run("check", "--rows", "landing/20170112-1.csv").exits(0).out())
        .contains("\"zip_code\":\"01234\"", "\"größe_m\":1.5");
  }

  @Test
  void fileWithoutAHeaderGetsNumberedColumns() {
    pipeline.land("2017011200-1.txt", Event.tsv(Event.of(0, 5, 1)));

    pipeline.ok("init", "--event-time", "seen_at", "landing/2017011200-1.txt");

    assertThat(settings())
        .contains(
            "event-time: seen_at",
            "column_2: string",
            "seen_at: timestamp",
            "column_4: bigint",
            "period: 1h");
    assertThat(pipeline.ok("check", "landing/2017011200-1.txt").each("files", "rows"))
        .containsExactly("5");
  }

  @Test
  void jsonGivesNestedTypesAnEpochTimeAndAPatternForItsName() {
    pipeline.land(
        "clicks-2017-01-12T03.jsonl",
        "{\"ts\":1484168503588,\"tags\":[\"a\"],\"geo\":{\"lat\":1.5},\"x: #\":{\"a b\":1}}\n");

    pipeline.ok("init", "--event-time", "TS", "landing/clicks-2017-01-12T03.jsonl");

    assertThat(settings())
        .contains(
            "ts: timestamp",
            "time-format: epoch-millis",
            "tags: array<string>",
            "geo: struct<lat:double>",
            "x: map<string,string>");
    assertThat(pipeline.ok("status").each("files", "process_time")).containsExactly("2017011203");
    pipeline.ok("check", "landing/clicks-2017-01-12T03.jsonl");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        ",id,event_time~0,a,$T | column_1: {type: bigint, from: '#1'}",
        "{'_id':'x','id':1,'event_time':'$T'} | _id: string",
        "{'version':'1.10','event_time':'$T'} | version: string",
        "{'amount':12345678901234567.89,'event_time':'$T'} | amount: string",
        "event_time,Price (€),Price (£)~$T,1.5,2.5 | price_2: {type: double, from: 'Price (£)'}",
        "event_time,amount~$T,'1,234' | amount: string",
        "event_time,born~$T,01/02/1990 | born: string",
        "id,event_time,2016~a,$T,1 | 2016: bigint",
        "Sales report,North,~id,when,n~a,$T,1 | event-time: when"
      })
  void configurationReadsItsOwnSample(String text, String setting) {
    pipeline.land(
        "e_20170112010000.txt",
        text.replace('~', '\n').replace('\'', '"').replace("$T", CheckRunner.TIME));

    pipeline.ok("init", "landing/e_20170112010000.txt");

    assertThat(settings()).contains(setting.replace('\'', '"'));
    assertThat(pipeline.ok("check", "landing/e_20170112010000.txt").each("files", "rows"))
        .containsExactly("1");
    assertThat(pipeline.ok("status").each("files", "process_time")).containsExactly("2017011201");
  }

  @Test
  void declaredDecimalStaysExact() {
    TestFiles.write(
        pipeline.path("2017011200.parquet"),
        SampleFiles.parquet(
            "GZIP",
            "required int64 event_time; required int32 d (DECIMAL(4,2));",
            r -> r.append("event_time", 1L).append("d", 1)));

    pipeline.ok("init", "2017011200.parquet");

    assertThat(settings()).contains("d: decimal(38,2)");
  }

  @Test
  void overwritesNothingAndNamesWhatItLacks() {
    pipeline.land("2017011200.csv", "a,b\nx,1\n");
    pipeline.run("init", "landing/2017011200.csv").exits(2).says("--event-time", "a, b");
    pipeline
        .run("init", "--event-time", "c", "landing/2017011200.csv")
        .exits(2)
        .says("no field \"c\"");
    pipeline.run("init", pipeline.land("2017011201.csv", "").toString()).exits(3).says("0 fields");
    assertThat(pipeline.path("restate.yaml")).doesNotExist();

    TestFiles.write(pipeline.path("restate.yaml"), "mine: [");
    pipeline
        .run("init", "--event-time", "b", "landing/2017011200.csv")
        .exits(2)
        .says("overwrites nothing");
    assertThat(TestFiles.read(pipeline.path("restate.yaml"))).isEqualTo("mine: [");
  }

  private List<String> settings() {
    return TestFiles.read(pipeline.path("restate.yaml"))
        .lines()
        .map(line -> line.replaceFirst("(^| )#.*", "").strip())
        .filter(line -> !line.isEmpty())
        .toList();
  }
}
