package restate.command.expire;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.report.Progress;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.HandMadeTable;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class ExpireIT {
  private final TestPipeline site = TestPipeline.create();
  private final Map<Integer, List<Event>> table = new HashMap<>();

  @ParameterizedTest
  @ValueSource(strings = {"route: direct", "layout: acid"})
  void expiredRowsGoWithTheirFilesAndNeverComeBack(String way) {
    site.configure(
        TestPipeline.COLUMNS
            + way
            + "\nretention: {table: 5h, archive: 1h}\nsource: {max-rejects: 1}");
    site.land("2017011200-1.txt", Event.tsv(Event.of(0, 4, 4, 50)) + "bad\n");
    site.land(1, Event.of(1, 4, 1, 6));
    site.land(2, Event.of(2, 4, 5, 6));
    site.ok("load");
    List<Path> before = TestFiles.files(site.path("state"));
    assertThat(site.ok("expire", "--dry-run").json().get("rows").asInt()).isEqualTo(8);
    assertThat(TestFiles.files(site.path("state"))).isEqualTo(before);

    assertThat(site.ok("expire").json().get("floors").get("table").asText())
        .isEqualTo("2017011121");

    table.putAll(Map.of(1, kept(Event.of(1, 4, 1, 6)), 2, kept(Event.of(2, 4, 5, 6))));
    site.expect(table);
    assertThat(site.dataFiles()).hasSize(2);
    assertThat(site.path("state/archive").toFile().list())
        .containsExactlyInAnyOrder("2017011201", "2017011202");
    assertThat(site.ok("rejects").json()).isEmpty();
    assertThat(site.query("SELECT * FROM $T_rejects")).isEmpty();
    assertThat(site.ok("status").each("periods", "rows")).containsExactly("0", "2", "2");
    assertThat(site.ok("verify", "--deep").json().get("expired").asInt()).isEqualTo(8);
    assertThat(Stream.of("load", "expire").map(command -> site.ok(command).json().get("run")))
        .allMatch(JsonNode::isNull);

    site.configure(TestPipeline.COLUMNS + way + "\nsource: {max-rejects: 1}");
    table.put(3, kept(site.land(3, Event.of(3, 6, 1, 30))));
    assertThat(
            site.ok("reprocess", "--process-time", "2017011200..2017011203")
                .each("periods", "expired"))
        .containsExactly("4", "2", "2", "3");
    site.expect(table);
  }

  @Test
  void interruptedExpiryIsFinishedAndSparesAnUnfinishedPeriod() {
    site.configure(
        TestPipeline.COLUMNS + "retention: {table: 3h, archive: 0s}\nsource: {archive: move}");
    site.land(0, Event.of(0, 4, 1, 5));
    site.land(1, Event.of(1, 2, 1));
    site.land(9, Event.of(9, 2, 1));
    site.ok("load");
    site.land(1, Event.of(1, 3, 1));
    Crash.at(site, Progress.Step.PUBLISH, 1, "reprocess", "--process-time", "2017011201");
    TestFiles.delete(site.path("landing/2017011201-1.txt"));
    Path needed = TestFiles.files(site.path("state/archive/2017011201")).get(0);
    TestFiles.files(needed.getParent())
        .forEach(file -> TestFiles.write(file, "damaged, so that recovery is refused"));

    // The clock, being behind the newest period, is what counts.
    site.at("2017-01-12T02:30:00Z");
    Crash.at(site, Progress.Step.PUBLISH, 2, "expire");
    site.run("verify").exits(6);
    site.run("load").exits(3);

    assertThat(site.partitions()).hasSize(3).noneMatch(name -> name.contains("event_hour=19"));
    assertThat(site.path("state/archive/2017011200")).doesNotExist();
    assertThat(needed).exists();
    site.land("2017011200-2.txt", Event.tsv(Event.of(0, 1, 1)));
    site.run("load").exits(3).says("missing or expired");
  }

  @Test
  @Tag("slow")
  void tableThatKeepsDroppedFilesLosesTheRowsAndANewLedgerLearnsTheFloor() {
    HandMadeTable.create(site, "EXTERNAL", "timestamp", "'external.table.purge'='false'");
    site.configure(TestPipeline.COLUMNS + "retention: {table: 4h}");
    site.land(0, Event.of(0, 2, 9));
    table.put(1, kept(site.land(1, Event.of(1, 4, 1, 9))));
    site.ok("load");
    site.ok("expire");
    assertThat(site.dataFiles().stream().flatMap(file -> TestFiles.read(file).lines())).hasSize(2);

    TestFiles.delete(site.path("state"));
    assertThat(site.ok("adopt").texts("warnings")).isEmpty();
    site.ok("load");

    site.expect(table);
    site.ok("verify", "--deep");
  }

  private static List<Event> kept(List<Event> events) {
    return events.stream().filter(event -> event.hour().compareTo("2017011121") >= 0).toList();
  }
}
