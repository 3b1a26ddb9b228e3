package restate.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import restate.testing.Event;
import restate.testing.ProtobufSamples;
import restate.testing.RouteAndLayout;
import restate.testing.SampleFiles;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Feeds that need mapping and the newer formats, through every step of a table's life. */
class RealFeedIT {
  private static final String FIRST = "dt=2017-01-12/hr=0/part-00:0.json.xz";

  private TestPipeline pipeline = TestPipeline.create();

  @Test
  void folderGoesFromInitToATable() {
    TestFiles.delete(pipeline.path("restate.yaml"));
    land(FIRST, event(1, "'who':{'id':7}") + event(2, "'who':{'id':8}"));
    pipeline.ok("init", "--table", pipeline.table(), "--state", "state", "landing");
    land("dt=2017-01-12/hr=1/part-0.json.xz", event(3, "'who':{'id':9,'vip':true},'coupon':'X'"));

    assertThat(pipeline.ok("load").each("periods", "process_time"))
        .containsExactly("2017011200", "2017011201");

    assertThat(rows("n, who.id, event_hour, rest"))
        .containsExactly("1 7 23 NULL", "2 8 23 NULL", "3 9 23 {'who':{'vip':true},'coupon':'X'}");
  }

  /** Old files keep the mapping and the struct that they were loaded with, until a reprocess. */
  @ParameterizedTest
  @MethodSource("restate.testing.RouteAndLayout#tested")
  @Tag("slow")
  void fieldMayBeAppendedToAStruct(RouteAndLayout way) {
    String yaml =
        way.configuration()
                .replace(TestPipeline.COLUMNS, "")
                .replace(
                    "source: {",
                    "source: {file-pattern: 'dt=(?<year>....)-(?<month>..)-(?<day>..)/hr=(?<hour>.)/.*', ")
            + "delta: {location: lake}\n"
            + "columns: {n: int, event_time: {type: timestamp, from: meta.dt}, who: 'struct<id:int>', rest: {type: string, from: $rest}, file: {type: string, from: $file}}";
    pipeline.configure(yaml);
    land(FIRST, event(1, "'who':{'id':7,'vip':true}"));
    land("dt=2017-01-12/hr=1/a", event(3, "'who':{'id':9}"));
    pipeline.ok("load");

    pipeline.configure(yaml.replace("id:int", "id:int,vip:boolean"));
    land("dt=2017-01-12/hr=0/b", event(2, "'who':{'id':8,'vip':false}"));
    pipeline.ok("load");

    List<String> before =
        List.of("1 7 NULL {'who':{'vip':true}}", "2 8 false NULL", "3 9 NULL NULL");
    assertThat(rows("n, who.id, who.vip, rest")).isEqualTo(before);
    pipeline.ok("reprocess", "--process-time", "2017011200");
    assertThat(rows("n, who.vip, rest, `file`")).first().isEqualTo("1 true NULL " + FIRST);
    pipeline.ok("rollback", "--process-time", "2017011200");
    assertThat(rows("n, who.id, who.vip, rest")).isEqualTo(before);
    pipeline.ok("verify", "--deep");
  }

  @Test
  void fileKeepsItsFirstPeriodAndItsDescriptor() throws IOException {
    pipeline = TestPipeline.inMemory();
    Path descriptor =
        TestFiles.write(pipeline.path("events.desc"), ProtobufSamples.DESCRIPTORS.toByteArray());
    String yaml =
        "columns: {event_time: timestamp, note: string}\nsource: {period-from: modified, extra-columns: ignore";
    pipeline.configure(yaml + ", protobuf: {descriptor: events.desc, message: shop.Event}}");
    Path first =
        TestFiles.write(
            pipeline.path("landing/a"),
            ProtobufSamples.delimited("event_time { seconds: 1484175600 } note: 'binary'"));
    Files.setLastModifiedTime(first, FileTime.from(Event.start(0)));
    pipeline.ok("load");

    TestFiles.delete(descriptor);
    pipeline.configure(yaml + "}");
    Files.setLastModifiedTime(first, FileTime.from(Event.start(5)));
    Files.setLastModifiedTime(
        pipeline.land("b", "1484175600,text\n"), FileTime.from(Event.start(0).plusSeconds(3_599)));
    pipeline.ok("load");

    assertThat(rows("note, process_time")).containsExactly("binary 2017011200", "text 2017011200");
    pipeline.ok("verify", "--deep");
  }

  private void land(String name, String json) {
    TestFiles.write(pipeline.path("landing/" + name), SampleFiles.compressed("xz", json));
  }

  private static String event(int number, String fields) {
    return ("{'n':" + number + ",'meta':{'dt':'2017-01-11T23:00:0" + number + "Z'}," + fields + "}")
        .replace('\'', '"');
  }

  private List<String> rows(String columns) {
    return pipeline
        .run("query", "SELECT " + columns + " FROM " + pipeline.table())
        .exits(0)
        .out()
        .lines()
        .skip(1)
        .map(row -> row.replace('\t', ' ').replace('"', '\''))
        .sorted()
        .toList();
  }
}
