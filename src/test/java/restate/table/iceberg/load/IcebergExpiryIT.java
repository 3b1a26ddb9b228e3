package restate.table.iceberg.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.ledger.RetentionCutoffs;
import restate.report.RunReport;
import restate.table.Attempt;
import restate.table.ClaimPolicy;
import restate.table.EventTable;
import restate.table.TableChange;
import restate.testing.Event;
import restate.testing.IcebergSite;
import restate.testing.OtherEngine;
import restate.testing.RestCatalogServer;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class IcebergExpiryIT {
  private static final String NO_HISTORY = "iceberg: {keep: 0s}\n";

  private final TestPipeline pipeline = TestPipeline.onIceberg();

  @Test
  void removesExactlyItsOwnOldRowsFromAFileThatStraddlesTheCutOff() {
    pipeline.configure(
        TestPipeline.COLUMNS
            + NO_HISTORY
            + "retention: {table: 5h, rejects: 1h}\nsource: {max-rejects: 1}");
    pipeline.land("2017011200-1.txt", Event.tsv(Event.of(0, 4, 4, 50)) + "bad\n");
    List<Event> kept =
        pipeline.land(2, Event.of(2, 4, 5, 6)).stream()
            .filter(event -> event.hour().equals("2017011121"))
            .toList();
    pipeline.ok("load");
    try (OtherEngine other = new OtherEngine(pipeline)) {
      other.append(null, Event.of(0, 3, 9));
      other.table().updateSpec().removeField("event_time_hour").commit();
      other.compact();
      List<Path> before = TestFiles.files(pipeline.tableFolder(""));

      JsonNode planned = pipeline.ok("expire", "--dry-run").json();
      assertThat(TestFiles.files(pipeline.tableFolder(""))).isEqualTo(before);
      JsonNode done = pipeline.ok("expire").json();

      for (JsonNode report : List.of(planned, done)) {
        assertThat(
                Stream.of("rows", "partitions", "reject_partitions", "snapshots")
                    .map(key -> report.get(key).asInt()))
            .containsExactly(6, 1, 1, 4);
      }
      assertThat(other.events().keySet()).containsExactlyInAnyOrder("", "2017011202");
      assertThat(other.events().get("")).hasSize(3);
      assertThat(other.events().get("2017011202")).containsExactlyInAnyOrderElementsOf(kept);
      assertThat(other.table().properties()).containsEntry("restate.floor", "2017011121");
      assertThat(other.table().snapshots()).hasSize(1);
    }
    assertThat(pipeline.dataFiles()).hasSize(1);
    assertThat(pipeline.dataFiles().get(0).getParent().getParent().toFile().list()).hasSize(1);
    assertThat(TestFiles.files(pipeline.tableFolder("_rejects").resolve("data"))).isEmpty();
    assertThat(pipeline.ok("expire").json().get("run").isNull()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void needsNoRetentionAndSparesWhatATagOrTheTableAsksFor(int formatVersion) {
    pipeline.configure(
        TestPipeline.COLUMNS + "iceberg: {properties: {format-version: " + formatVersion + "}}");
    List<Event> first = version(1);
    try (OtherEngine other = new OtherEngine(pipeline)) {
      other.table().manageSnapshots().createTag("audit", other.snapshotId()).commit();
      version(2);
      List<Event> last = version(3);
      assertThat(pipeline.ok("expire").json().get("snapshots").asInt()).isZero();

      pipeline.configure(TestPipeline.COLUMNS + NO_HISTORY);
      other.table().updateProperties().set(TableProperties.GC_ENABLED, "false").commit();
      assertThat(pipeline.ok("expire").json().get("snapshots").asInt()).isZero();
      assertThat(pipeline.dataFiles()).hasSize(3);

      other.table().updateProperties().remove(TableProperties.GC_ENABLED).commit();
      assertThat(pipeline.ok("expire").json().get("warnings")).isEmpty();
      assertThat(pipeline.dataFiles()).hasSize(2);
      assertThat(
              IcebergSite.records(
                  IcebergGenerics.read(other.table())
                      .useSnapshot(other.table().snapshot("audit").snapshotId())))
          .hasSameSizeAs(first);
      pipeline.expect(Map.of(0, last));
    }
  }

  @Test
  void fileThatIsNowListedUnderAnotherSpellingStays() {
    pipeline.configure(TestPipeline.COLUMNS + NO_HISTORY);
    List<Event> events = version(1);
    try (OtherEngine other = new OtherEngine(pipeline)) {
      Table table = other.table();
      DataFile file = IcebergSite.files(table).get(0).file();
      String path = file.location().replace("file://", "file:");
      table
          .newOverwrite()
          .deleteFile(file)
          .addFile(DataFiles.builder(table.spec()).copy(file).withPath(path).build())
          .commit();
    }

    assertThat(pipeline.ok("expire").json().get("snapshots").asInt()).isPositive();

    pipeline.expect(Map.of(0, events));
  }

  @Test
  void snapshotsBeforeADroppedOneKeepTheirFiles() {
    pipeline.land(5, Event.of(5, 1, 1));
    pipeline.ok("load");
    version(1);
    try (OtherEngine other = new OtherEngine(pipeline)) {
      other.table().manageSnapshots().createBranch("old").setMinSnapshotsToKeep("old", 2).commit();
      pipeline.land(6, Event.of(6, 1, 1));
      pipeline.ok("load");
      version(2);

      pipeline.configure(TestPipeline.COLUMNS + NO_HISTORY).ok("expire");

      assertThat(other.table().snapshots()).hasSize(3);
      long old = other.table().snapshot("old").snapshotId();
      assertThat(IcebergSite.records(IcebergGenerics.read(other.table()).useSnapshot(old)))
          .hasSize(2);
    }
  }

  @Test
  void deletesWhatACompactionHasReplacedOnARestCatalog() {
    try (RestCatalogServer server = new RestCatalogServer()) {
      TestPipeline site = server.pipeline();
      Map<Integer, List<Event>> rows =
          Map.of(0, site.land(0, Event.of(0, 2, 1)), 1, site.land(1, Event.of(1, 2, 2)));
      site.ok("load");
      site.ok("compact", "--all");

      site.at("2999-01-01T00:00:00Z");
      assertThat(site.ok("expire").json().get("snapshots").asInt()).isEqualTo(2);

      site.expect(rows);
      assertThat(site.dataFiles()).hasSize(1);
      try (OtherEngine other = new OtherEngine(site)) {
        assertThat(other.table().snapshots()).hasSize(1);
        assertThat(other.table().properties())
            .doesNotContainKey(TableProperties.MANIFEST_TARGET_SIZE_BYTES);
      }
    }
  }

  /** The lock is lost at each check in turn, which leaves what a kill there would leave. */
  @Test
  void interruptionAtAnyPointDeletesNothingLiveAndLeaksNothing() {
    pipeline.configure(TestPipeline.COLUMNS + NO_HISTORY);
    version(1);
    List<Event> last = version(2);
    boolean wasCutAfterTheSwap = false;
    for (int checks = 0; !wasCutAfterTheSwap; checks++) {
      AtomicInteger left = new AtomicInteger(checks);
      assertThatThrownBy(() -> expire(left)).isInstanceOf(Failure.class);
      assertThat(pipeline.dataFiles()).hasSize(2);
      try (IcebergSite site = pipeline.iceberg()) {
        wasCutAfterTheSwap = Iterables.size(site.table(pipeline.table()).snapshots()) == 1;
      }
    }

    pipeline.ok("expire");

    pipeline.expect(Map.of(0, last));
    assertThat(pipeline.dataFiles()).hasSize(1);
    assertThat(TestFiles.files(pipeline.tableFolder("")))
        .filteredOn(file -> file.toString().endsWith(".avro"))
        .hasSize(2);
    assertThat(TestFiles.files(pipeline.path("state/expired-snapshots"))).isEmpty();
  }

  private void expire(AtomicInteger checksLeft) {
    Runnable lockCheck =
        () -> {
          if (checksLeft.getAndDecrement() <= 0) {
            throw new Failure(ErrorCode.LOCKED, "The lock was lost.");
          }
        };
    try (EventTable table = pipeline.openTable(ClaimPolicy.NONE, new RunReport(false), lockCheck)) {
      table
          .newExpiry(new AbandonedAttempt("lost" + checksLeft), RetentionCutoffs.NONE)
          .change()
          .publish(Optional.empty(), (done, total) -> {});
    }
  }

  @CanIgnoreReturnValue
  private List<Event> version(int rows) {
    List<Event> events = pipeline.land(0, Event.of(0, rows, 1));
    pipeline.ok(
        rows == 1
            ? new String[] {"load"}
            : new String[] {
              "reprocess", "--process-time", Event.period(0), "--force", "--reason", "test"
            });
    return events;
  }

  /** Clears nothing up. */
  private record AbandonedAttempt(String id) implements Attempt {
    @Override
    public void onClose(Runnable cleanUp) {}

    @Override
    public void onAnyClose(Runnable cleanUp) {}

    @Override
    public void publish(String subject, Runnable recordIntent, TableChange change) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
  }
}
