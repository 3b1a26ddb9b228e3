package restate.command.load;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import restate.model.Column;
import restate.model.ColumnType;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.SampleFiles;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class RedeliveryIT {
  private static final String YAML = TestPipeline.COLUMNS;
  private static final String FIRST = Event.period(0);

  private final TestPipeline pipeline = TestPipeline.inMemory().configure(YAML);
  private final List<Event> rows = Event.of(0, 2_000, 1);

  @Test
  void copyAddsNoRowsAndStaysOutWhenItsOriginalIsCorrected() {
    pipeline.land(0, rows);
    pipeline.land(FIRST + "-1 (1).txt", Event.tsv(rows));
    CommandResult first = pipeline.ok("load");
    assertThat(first.each("skipped", "name")).containsExactly(FIRST + "-1 (1).txt");
    assertThat(first.json().at("/skipped/0").fieldNames())
        .toIterable()
        .containsExactly("name", "sha256", "size", "modified");
    assertThat(first.texts("warnings")).isEmpty();

    landCompressed(FIRST + "-1.txt.gz", rows);
    assertThat(pipeline.ok("load").each("skipped", "name")).containsExactly(FIRST + "-1.txt.gz");
    assertThat(pipeline.ok("load").each("skipped", "name")).isEmpty();
    assertThat(pipeline.ok("status").each("files", "file")).isEmpty();

    List<Event> corrected = pipeline.land(0, Event.of(0, 7, 2));
    pipeline.land(FIRST + "-1.bak.txt", Event.tsv(rows));
    pipeline.ok("reprocess", "--process-time", FIRST);
    pipeline.land(FIRST + "-1.old.txt", Event.tsv(rows));
    assertThat(pipeline.ok("load").each("skipped", "name")).containsExactly(FIRST + "-1.old.txt");
    pipeline.expect(Map.of(0, corrected));
    pipeline.ok("verify");
  }

  @Test
  void copyOfAFileThatWasNeverLoadedIsNotLost() {
    pipeline.land(0, rows);
    pipeline.land(FIRST + "-1 (1).txt", Event.tsv(rows));
    Path bad = pipeline.land(FIRST + "-2.txt", "no row\n");
    assertThat(pipeline.json("load").exits(3).each("skipped", "name")).isEmpty();
    TestFiles.delete(bad);
    TestFiles.delete(pipeline.path("landing/" + FIRST + "-1.txt"));
    assertThat(pipeline.ok("load").each("periods", "rows")).containsExactly("2000");
  }

  @Test
  void bytesOfAnotherPeriodAreRefusedUnlessTheyHaveNoRows() {
    String header = "device_id\tevent_type\tevent_time\tplay_time_ms\tbuffer_time_ms\n";
    pipeline.land(0, rows);
    pipeline.land(1, rows);
    pipeline.land(Event.period(3) + "-1.txt", header);
    pipeline.land(Event.period(4) + "-1.txt", header);
    assertThat(pipeline.json("load").exits(3).each("periods", "outcome"))
        .containsExactly("loaded", "refused", "loaded", "loaded");
    pipeline.ok("skip", Event.period(1) + "-1.txt", "--reason", "sent twice");
    landCompressed(Event.period(1) + "-1.txt.gz", rows);
    pipeline.ok("load");

    landCompressed(Event.period(2) + "-1.txt.gz", rows);
    pipeline
        .run("load")
        .exits(3)
        .says("has the bytes of " + FIRST + "-1.txt, which is loaded in period " + FIRST);
    pipeline.run("reprocess", "--process-time", Event.period(2)).exits(3);
    pipeline.ok("reprocess", "--process-time", FIRST, "--empty");
    assertThat(pipeline.ok("load").each("periods", "rows")).containsExactly("2000");
  }

  @Test
  void hourThatIsSplitAnewIsRefusedUntilTheOperatorChooses() {
    pipeline.configure(YAML + "source: {archive: move}").land(0, rows);
    pipeline.ok("load");
    landCompressed(FIRST + "-1.txt.gz", rows);
    pipeline.ok("load");
    assertThat(TestFiles.files(pipeline.path("landing"))).isEmpty();

    pipeline.land(FIRST + "-a.txt", Event.tsv(rows.subList(0, 900)));
    pipeline.land(FIRST + "-b.txt", Event.tsv(rows.subList(900, 1_990)));
    pipeline
        .run("load", "--force", "--reason", "for something else")
        .exits(3)
        .says("--missing drop", "--missing keep", "restate skip");
    assertThat(pipeline.ok("reprocess", "--all").each("periods", "rows")).containsExactly("2000");
    assertThat(
            pipeline
                .ok("reprocess", "--process-time", FIRST, "--missing", "keep", "--dry-run")
                .each("periods", "rows"))
        .containsExactly("3990");
    pipeline.ok("reprocess", "--process-time", FIRST, "--missing", "drop");
    pipeline.expect(Map.of(0, rows.subList(0, 1_990)));
  }

  @Test
  void reprocessDoesNotDoubleRowsWhileLandingHasBothDeliveries() {
    pipeline.land(0, rows);
    pipeline.ok("load");
    pipeline.land(FIRST + "-a.txt", Event.tsv(Lists.reverse(rows)));
    pipeline.run("reprocess", "--process-time", FIRST).exits(3);
    pipeline
        .run("reprocess", "--process-time", FIRST, "--missing", "drop")
        .exits(3)
        .says("take the old files out of landing");

    CommandResult warned = pipeline.configure(YAML + "source: {redelivery: warn}").ok("load");
    assertThat(warned.each("periods", "rows")).containsExactly("4000");
    assertThat(warned.texts("warnings")).singleElement().asString().contains("Both are loaded");
  }

  @Test
  void overwrittenOutputIsRefusedAndAStragglerAfterACleanUpIsSilent() {
    pipeline.land(0, rows);
    pipeline.ok("load");
    TestFiles.delete(pipeline.path("landing/" + FIRST + "-1.txt"));
    pipeline.land(FIRST + "-2.txt", Event.tsv(Event.of(0, 50, 1)));
    assertThat(pipeline.ok("load").texts("warnings")).isEmpty();
    pipeline.land(FIRST + "-7f3a.txt", Event.tsv(Event.withOtherValues(rows)));
    pipeline
        .run("load")
        .exits(3)
        .says("mostly the event times of " + FIRST + "-1.txt, which landing no longer has");
  }

  @Test
  void sameBytesAreOtherRowsInAFolderThatFillsAColumn() {
    pipeline.configure("columns: {event_time: timestamp, plays: int, country: string}");
    Stream.of("country=DE/", "country=FR/", "country=FR/again/")
        .forEach(
            folder ->
                pipeline.land(
                    folder + FIRST + ".csv", "event_time,plays\n2017-01-11T23:00:00Z,0\n"));
    CommandResult load = pipeline.ok("load");
    assertThat(load.each("periods", "rows")).containsExactly("2");
    assertThat(load.each("skipped", "name")).containsExactly("country=FR/again/" + FIRST + ".csv");
  }

  @Test
  void rowsAreRecognizedAfterAColumnHasBeenAdded() {
    String columns =
        "columns: {event_time: timestamp, rest: {type: string, from: $rest}, id: int%s}";
    String record = "{\"event_time\": \"2017-01-11T23:00:00Z\", \"id\": 1, \"country\": \"DE\"}\n";
    pipeline.configure(columns.replace("%s", "")).land(FIRST + "-a.json", record);
    pipeline.ok("load");
    pipeline.data().alter(new Column("country", ColumnType.STRING));
    pipeline
        .configure(columns.replace("%s", ", country: string"))
        .land(FIRST + "-b.json", record.replace(" ", ""));
    pipeline.run("load").exits(3).says("has mostly rows");
  }

  @Test
  void fileThatWasCompressedInPlaceIsNotGone() {
    pipeline.land(0, rows);
    pipeline.ok("load");
    TestFiles.delete(pipeline.path("landing/" + FIRST + "-1.txt"));
    landCompressed(FIRST + "-1.txt.gz", rows);
    pipeline.land(FIRST + "-2.txt", Event.tsv(Event.withOtherValues(rows)));
    pipeline.ok("load");
    assertThat(
            pipeline
                .ok("reprocess", "--process-time", FIRST, "--missing", "drop")
                .each("periods", "rows"))
        .containsExactly("4000");
  }

  private void landCompressed(String name, List<Event> events) {
    TestFiles.write(
        pipeline.path("landing/" + name), SampleFiles.compressed("gzip", Event.tsv(events)));
  }
}
