package restate.rows.folder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import restate.config.TableSettings;
import restate.format.ReadHints;
import restate.model.Dialect;
import restate.model.MaskKey;
import restate.model.ReadSpec;
import restate.testing.CheckRunner;
import restate.testing.HadoopSamples;
import restate.testing.ReadTranscript;
import restate.testing.SampleFiles;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;
import restate.testing.TestSettings;

class FolderFieldsTest {
  private static final String PATH = "dt=2017-01-12/hr=00/country=DE/part-0";
  private static final String TIME = CheckRunner.TIME;

  @TempDir Path folder;
  private ReadHints hints = ReadHints.NONE;
  private UnaryOperator<ReadSpec> history = UnaryOperator.identity();

  @Test
  void namesAreUnescapedAsHiveAndArrowEscapeThem() {
    assertThat(
            FolderFields.of(
                    "a%3Ab=x%2Fy%3D%25+/n=__HIVE_DEFAULT_PARTITION__/c=1/city=K%C3%B6ln/p=5%/YWJj==/c=2/f=1.csv")
                .values())
        .containsExactly(
            entry("a:b", "x/y=%+"),
            entry("n", null),
            entry("city", "Köln"),
            entry("p", "5%"),
            entry("c", "2"));
  }

  @ParameterizedTest
  @CsvSource({
    "dt=2024-03-05/hr=10/shard=10/f, shard",
    "y=2024/m=03/d=05/h=09/f, ''",
    "signup_date=2020-01-01/dt=20240305/f, signup_date",
    "loaded=2024-03-05/born=1990-01-01/day=Monday/f, born day"
  })
  void foldersThatOnlyFileByTimeAreToldFromOthers(String path, String others) {
    FolderFields fields = FolderFields.of(path);

    assertThat(String.join(" ", fields.withoutTimes().keys())).isEqualTo(others);
  }

  static Stream<byte[]> formats() {
    return Stream.of(
        text("event_time,item\n$T,lamp\n"),
        text("$T\tlamp\n"),
        text("{'event_time':'$T','item':'lamp'}\n"),
        SampleFiles.compressed("gzip", TIME + "\tlamp\n"),
        SampleFiles.avro(
            "null",
            "{'name':'event_time','type':'string'},{'name':'item','type':'string'}",
            "{'event_time':'" + TIME + "','item':'lamp'}"),
        SampleFiles.parquet(
            "SNAPPY",
            "required binary event_time (STRING); required binary item (STRING);",
            row -> row.append("event_time", TIME).append("item", "lamp")),
        orc("struct<event_time:string,item:string>"),
        orc("struct<_col0:string,_col1:string>"));
  }

  @ParameterizedTest
  @MethodSource("formats")
  void foldersFillColumnsOnTheFastPathAndInAReplay(byte[] file) {
    String columns = "country: string, item: string, hr: int";
    ReadTranscript first = read(file, columns, "");

    assertThat(first.values()).containsExactly("['DE','lamp',0]");
    assertThat(first.fastRows()).isOne();
    hints = ReadHints.replay(first.dialect(), Optional.empty());
    assertThat(read(file, columns, "").items()).isEqualTo(first.items());
  }

  @ParameterizedTest
  @MethodSource("formats")
  void folderThatNoColumnReadsRaisesNoAlarm(byte[] file) {
    assertThat(read(file, "item: string", "").values()).containsExactly("['lamp']");
    assertThat(read(file, "item: string, rest: {type: string, from: $rest}", "").values())
        .containsExactly("['lamp','{\\'country\\':\\'DE\\'}']");
  }

  @Test
  void fileThatWasStoredWithoutFolderFieldsReplaysWithoutThem() {
    byte[] file = text("{'event_time':'$T'}\n");
    String columns = "country: string, rest: {type: string, from: $rest}";

    hints = ReadHints.replay(Dialect.of("jsonl", null), Optional.empty());
    assertThat(read(file, columns, "").values()).containsExactly("[null,null]");
    hints = ReadHints.replay(null, Optional.empty());
    assertThat(read(file, columns, "").values()).containsExactly("[null,null]");
  }

  @Test
  void recordsOwnFieldStands() {
    byte[] json =
        text(
            "{'event_time':'$T','Country':'FR','hr':7}\n{'event_time':'$T'}\n{'event_time':'$T','country':null}\n");

    assertThat(read(json, "country: string, hr: int", "").values())
        .containsExactly("['FR',7]", "['DE',null]", "[null,null]");
    assertThat(read(text("event_time,country\n$T,FR\n"), "country: string", "").values())
        .containsExactly("['FR']");
    assertThat(read(text("$T,FR,lamp\n"), "country: string, item: string", "").values())
        .containsExactly("['FR','lamp']");
  }

  @Test
  void rowsWithoutNamesMayRepeatSomeOfTheFolders() {
    assertThat(read(text("$T,23,lamp\n"), "country: string, hr: int, item: string", "").values())
        .containsExactly("['DE',23,'lamp']");
    history = spec -> spec.succeeding(Stream.of(List.of("event_time", "country")));
    assertThat(read(text("$T,DE\n"), "country: string, item: string", "").values())
        .containsExactly("['DE',null]");
    assertThat(read(text("$T,lamp\n"), "country: string, item: string", "").values())
        .containsExactly("['DE','lamp']");
  }

  @Test
  void eventTimeMayJoinAFolderAndAField() {
    String columns = "event_time: {type: timestamp, join: [dt, time]}, item: string";

    for (String file : List.of("time,item\n00:05:06,lamp\n", "00:05:06,lamp\n")) {
      assertThat(read(text(file), columns, "").items().get(0))
          .contains("2017-01-12T00:05:06Z", "lamp");
    }
  }

  @Test
  void recordWithoutItsTimeDoesNotGetTheFolders() {
    TestPipeline pipeline =
        new TestPipeline(folder)
            .configure("event-time: dt\ncolumns: {dt: timestamp, item: string}");
    pipeline.land(PATH, "{\"item\":\"lamp\"}\n");

    pipeline.run("check", "landing/" + PATH).exits(3).says("dt is missing");
  }

  @Test
  void dropsMasksAndIgnoredFieldsApplyToFolders() {
    byte[] file = text("event_time\n$T\n");
    String others = "file: {type: string, from: $file}, rest: {type: string, from: $rest}";

    assertThat(read(file, others, "drop: [{field: country, equals: DE}]").items())
        .startsWith("dropped");
    assertThat(read(file, others, "ignore-fields: [country]").values())
        .containsExactly("['dt=2017-01-12/hr=00/country=***/part-0',null]");
    assertThat(read(file, "country: {type: string, mask: hmac}, " + others, "").values())
        .containsExactly(
            "['"
                + new MaskKey("key").mask(text("DE"))
                + "','dt=2017-01-12/hr=00/country=***/part-0',null]");
  }

  @ParameterizedTest
  @CsvSource({
    "country=DE, country=FR, true",
    "env=test, env=live, true",
    "dt=20170111, dt=20170112, true",
    "hr=1, hr=2, false",
    "try=1, try=2, false"
  })
  void sameBytesAreOtherEventsBelowAFolderThatIsRead(String one, String other, boolean differ) {
    new TestPipeline(folder)
        .configure(
            "columns: {event_time: {type: timestamp, join: [dt, time]}, country: string, hr: int}\nsource: {drop: [{field: env, equals: test}]}");
    TableSettings settings = TestSettings.read(folder).table();

    assertThat(
            FolderFields.of(one + "/a")
                .givesOtherRowsThan(
                    FolderFields.of(other + "/a"), settings.readSpec(settings.columns())))
        .isEqualTo(differ);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"event_time,item\n$T,lamp\n", "$T,lamp\n", "{'event_time':'$T','item':'lamp'}\n"})
  void initGivesAColumnToEachFolderThatIsNoTime(String file) {
    TestPipeline pipeline = new TestPipeline(folder);
    for (String country : List.of("DE", "__HIVE_DEFAULT_PARTITION__")) {
      TestFiles.write(
          pipeline.path("landing/dt=2017-01-12/hr=00/country=" + country + "/shard=3/part-0"),
          text(file));
    }
    TestFiles.delete(pipeline.path("restate.yaml"));

    pipeline.ok("init", "landing");

    assertThat(CheckRunner.rows(pipeline.run("check", "--rows", "landing")))
        .map(row -> row.replace(",3,null]", ",3]"))
        .containsExactly("[$T,`lamp`,`DE`,3]", "[$T,`lamp`,null,3]");
  }

  @Test
  void initJoinsAFoldersDateWithATimeOfDay() {
    TestPipeline pipeline = new TestPipeline(folder);
    pipeline.land("dt=2017-01-12/hr=00/part-0", "time,item\n00:05:06,lamp\n");
    TestFiles.delete(pipeline.path("restate.yaml"));

    pipeline.ok("init", "landing");

    assertThat(pipeline.run("check", "--rows", "landing").exits(0).out())
        .contains("2017-01-12T00:05:06Z");
  }

  private ReadTranscript read(byte[] file, String columns, String source) {
    String all = columns.contains("event_time") ? columns : "event_time: timestamp, " + columns;
    return ReadTranscript.ofBothPaths(
        TestFiles.write(folder.resolve("file"), file),
        PATH,
        "columns: {" + all + "}\nsource: {" + source + "}",
        hints,
        history);
  }

  private static byte[] text(String text) {
    return text.replace("$T", TIME).replace('\'', '"').getBytes(UTF_8);
  }

  private static byte[] orc(String schema) {
    return HadoopSamples.orc(
        "ZLIB",
        schema,
        batch -> {
          ((BytesColumnVector) batch.cols[0]).setRef(0, text(TIME), 0, TIME.length());
          ((BytesColumnVector) batch.cols[1]).setRef(0, text("lamp"), 0, 4);
        });
  }
}
