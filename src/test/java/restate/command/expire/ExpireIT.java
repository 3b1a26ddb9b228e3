package restate.command.expire;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.ledger.Entry;
import restate.ledger.RetentionCutoffs;
import restate.ledger.RunStamp;
import restate.model.EventHour;
import restate.report.Progress;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.HandMadeTable;
import restate.testing.TestFiles;
import restate.testing.TestLedgers;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;

class ExpireIT {
  private final TestPipeline pipeline = TestPipeline.create();
  private final Map<Integer, List<Event>> table = new HashMap<>();

  @ParameterizedTest
  @ValueSource(strings = {"route: direct", "layout: acid"})
  @Tag("slow")
  void expiredRowsGoWithTheirFilesAndNeverComeBack(String way) {
    pipeline.configure(
        TestPipeline.COLUMNS
            + way
            + "\nretention: {table: 5h, archive: 1h}\nsource: {max-rejects: 1}");
    pipeline.land("2017011200-1.txt", Event.tsv(Event.of(0, 4, 4, 50)) + "bad\n");
    pipeline.land(1, Event.of(1, 4, 1, 6));
    pipeline.land(2, Event.of(2, 4, 5, 6));
    pipeline.ok("load");
    List<Path> before = TestFiles.files(pipeline.path("state"));
    assertThat(pipeline.ok("expire", "--dry-run").json().get("rows").asInt()).isEqualTo(8);
    assertThat(TestFiles.files(pipeline.path("state"))).isEqualTo(before);

    assertThat(pipeline.ok("expire").json().get("floors").get("table").asText())
        .isEqualTo("2017011121");

    table.putAll(Map.of(1, kept(Event.of(1, 4, 1, 6)), 2, kept(Event.of(2, 4, 5, 6))));
    pipeline.expect(table);
    assertThat(pipeline.dataFiles()).hasSize(2);
    assertThat(pipeline.path("state/archive").toFile().list())
        .containsExactlyInAnyOrder("2017011201", "2017011202");
    assertThat(pipeline.ok("rejects").json()).isEmpty();
    assertThat(pipeline.query("SELECT * FROM $T_rejects")).isEmpty();
    assertThat(pipeline.ok("status").each("periods", "rows")).containsExactly("0", "2", "2");
    assertThat(pipeline.ok("verify", "--deep").json().get("expired").asInt()).isEqualTo(8);
    assertThat(Stream.of("load", "expire").map(command -> pipeline.ok(command).json().get("run")))
        .allMatch(JsonNode::isNull);

    pipeline.configure(TestPipeline.COLUMNS + way + "\nsource: {max-rejects: 1}");
    table.put(3, kept(pipeline.land(3, Event.of(3, 6, 1, 30))));
    assertThat(
            pipeline
                .ok("reprocess", "--process-time", "2017011200..2017011203")
                .each("periods", "expired"))
        .containsExactly("4", "2", "2", "3");
    pipeline.expect(table);
  }

  @Test
  void interruptedExpiryIsFinishedAndSparesAnUnfinishedPeriod() {
    pipeline.configure(
        TestPipeline.COLUMNS + "retention: {table: 3h, archive: 0s}\nsource: {archive: move}");
    pipeline.land(0, Event.of(0, 4, 1, 5));
    pipeline.land(1, Event.of(1, 2, 1));
    pipeline.land(9, Event.of(9, 2, 1));
    pipeline.ok("load");
    pipeline.land(1, Event.of(1, 3, 1));
    Crash.at(pipeline, Progress.Step.PUBLISH, 1, "reprocess", "--process-time", "2017011201");
    TestFiles.delete(pipeline.path("landing/2017011201-1.txt"));
    Path needed = TestFiles.files(pipeline.path("state/archive/2017011201")).get(0);
    TestFiles.files(needed.getParent())
        .forEach(file -> TestFiles.write(file, "damaged, so that recovery is refused"));

    // The clock, being behind the newest period, is what counts.
    pipeline.at("2017-01-12T02:30:00Z");
    Crash.at(pipeline, Progress.Step.PUBLISH, 2, "expire");
    pipeline.run("verify").exits(6);
    pipeline.run("load").exits(3);

    assertThat(pipeline.partitions()).hasSize(3).noneMatch(name -> name.contains("event_hour=19"));
    assertThat(pipeline.path("state/archive/2017011200")).doesNotExist();
    assertThat(needed).exists();
    pipeline.land("2017011200-2.txt", Event.tsv(Event.of(0, 1, 1)));
    pipeline.run("load").exits(3).says("missing or expired");
  }

  @Test
  @Tag("slow")
  void tableThatKeepsDroppedFilesLosesTheRowsAndANewLedgerLearnsTheFloor() {
    HandMadeTable.create(pipeline, "EXTERNAL", "timestamp", "'external.table.purge'='false'");
    pipeline.configure(TestPipeline.COLUMNS + "retention: {table: 4h}");
    pipeline.land(0, Event.of(0, 2, 9));
    table.put(1, kept(pipeline.land(1, Event.of(1, 4, 1, 9))));
    pipeline.ok("load");
    pipeline.ok("expire");
    assertThat(pipeline.dataFiles().stream().flatMap(file -> TestFiles.read(file).lines()))
        .hasSize(2);

    TestFiles.delete(pipeline.path("state"));
    assertThat(pipeline.ok("adopt").texts("warnings")).isEmpty();
    pipeline.ok("load");

    pipeline.expect(table);
    pipeline.ok("verify", "--deep");
  }

  @Test
  void oneLoadFinishesAnErasureAndTheExpiryThatItWaitsFor() {
    TestPipeline site = TestPipeline.inMemory().configure(TestPipeline.COLUMNS);
    List<Event> events = site.land(0, Event.of(0, 4, 1));
    String device = events.get(0).device();
    site.ok("load");
    Crash.at(
        site,
        Progress.Step.SEARCH,
        1,
        "erase",
        "--column",
        "device_id",
        "--value",
        device,
        "--exact",
        "--reason",
        "test");
    TestLedgers.open(TestLocations.of(site.path("state")))
        .append(
            new Entry.ExpiryIntent(
                new RunStamp(3, "expire", Instant.EPOCH, "test", null),
                new RetentionCutoffs(new EventHour("2017010100"), null, null)));

    site.ok("load");

    site.expect(
        Map.of(0, events.stream().filter(event -> !event.device().equals(device)).toList()));
  }

  private static List<Event> kept(List<Event> events) {
    return events.stream().filter(event -> event.hour().compareTo("2017011121") >= 0).toList();
  }
}
