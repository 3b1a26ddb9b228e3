package restate.table.iceberg.purge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.puffin.Blob;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.puffin.PuffinCompressionCodec;
import org.apache.iceberg.puffin.PuffinWriter;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.Test;
import restate.report.Progress;
import restate.report.RunReport;
import restate.table.ClaimPolicy;
import restate.table.EventTable;
import restate.testing.CommandResult;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.IcebergSite;
import restate.testing.TestFiles;

/** Erases a person from an Iceberg table that others use too, and then searches every file. */
class IcebergEraseIT extends PurgeFixture {
  @Test
  void historyAndRejectsLoseTheValueAndOnlyAncestorsStay() {
    configure(
        BY_DEVICE
            + "source: {max-rejects: 2}\niceberg: {properties: {write.summary.partition-limit: 100}}");
    pipeline.land(0, OTHERS);
    pipeline.ok("load");

    List<Event> second = Event.of(1, 3, 1);
    pipeline.land(
        "2017011201-1.txt", Event.tsv(Event.both(second, own(1))) + "torn " + PERSON + "\nbad\n");
    pipeline.ok("load");
    Map<Path, Long> before = sizes();

    pipeline.ok(DRY_RUN);
    assertThat(sizes()).isEqualTo(before);
    pipeline.ok(ERASE);

    assertGone();
    pipeline.expect(Map.of(0, OTHERS, 1, second));
    assertThat(pipeline.query("SELECT * FROM $T_rejects").findValuesAsText("raw"))
        .containsExactly("bad");
    assertThat(engine.table().snapshots())
        .containsExactlyInAnyOrderElementsOf(SnapshotUtil.currentAncestors(engine.table()));
    pipeline.ok("verify", "--deep");
  }

  @Test
  void olderEngineThatThenExpiresSnapshotsDeletesNoLiveFile() {
    List<Event> earlier = pipeline.land(5, Event.of(5, 2, 1));
    pipeline.ok("load");
    load();
    engine.table().rewriteManifests().clusterBy(file -> "").commit();

    pipeline.ok(ERASE);
    OlderIceberg.expireSnapshots(engine.table());

    pipeline.expect(Map.of(0, OTHERS, 5, earlier));
  }

  @Test
  void refsThatHoldAnOlderVersionAreNamedUntilTheyAreDropped() {
    pipeline.land(1, OTHERS);
    pipeline.ok("load");
    engine.table().manageSnapshots().createTag("early", engine.snapshotId()).commit();
    load();
    engine
        .table()
        .manageSnapshots()
        .createTag("audit", engine.snapshotId())
        .createBranch("trial")
        .commit();
    pipeline.ok("reprocess", "--process-time", Event.period(0), "--empty");

    assertThat(pipeline.ok(DRY_RUN).json().at("/erasure/remains").toString())
        .contains("the tag audit")
        .doesNotContain("early");
    CommandResult result = pipeline.run(ERASE).exits(6).says("the tag audit", "the branch trial");

    assertThat(result.err()).doesNotContain("early");
    assertEverySnapshotCanBeRead();
    engine.table().manageSnapshots().removeTag("audit").removeBranch("trial").commit();
    pipeline.ok(AGAIN);
    assertGone();
    assertThat(engine.table().refs()).containsKey("early");
  }

  @Test
  void orphansGoUnlessAWriterMayCommitThemOrTheyAreAnotherTables() throws IOException {
    load();
    Path data = pipeline.tableFolder("").resolve("data");
    byte[] rows = Files.readAllBytes(pipeline.dataFiles().get(0));
    TestFiles.write(data.resolve("restate-20170101/killed/2017011200-0.parquet"), rows);
    TestFiles.write(
        data.resolve("restate-20170101/killed/2017011200-1.parquet"),
        Arrays.copyOf(rows, rows.length - 9));
    Path old = TestFiles.write(data.resolve("device_id=" + PERSON + "/old.parquet"), rows);
    Files.setLastModifiedTime(old, FileTime.from(Instant.now().minus(Duration.ofDays(4))));
    Path young = TestFiles.write(data.resolve("young.parquet"), rows);
    Path nested =
        TestFiles.write(data.resolve("nested/data/restate-20170101/a/2017011200-0.parquet"), rows);
    TestFiles.write(data.resolve("nested/metadata/v1.metadata.json"), "{}");
    // This is how PyIceberg expires snapshots.
    engine.compact();
    engine.compact();
    engine
        .table()
        .expireSnapshots()
        .expireOlderThan(Long.MAX_VALUE)
        .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE)
        .commit();

    CommandResult result = pipeline.run(ERASE).exits(6).says(young.toString());

    assertThat(result.err()).doesNotContain("nested");
    assertThat(holders()).containsExactlyInAnyOrder(young, nested);
    TestFiles.delete(young);
    pipeline.ok(AGAIN);
    assertThat(holders()).containsExactly(nested);
  }

  @Test
  void nothingIsDeletedWhileGarbageCollectionIsOff() {
    load();
    long first = engine.snapshotId();
    engine.table().updateProperties().set("gc.enabled", "false").commit();

    pipeline.run(ERASE).exits(6).says("gc.enabled=false");

    assertThat(IcebergSite.records(IcebergGenerics.read(engine.table()).useSnapshot(first)))
        .hasSize(5);
    engine.table().updateProperties().set("gc.enabled", "true").commit();
    pipeline.ok(AGAIN);
    assertGone();
  }

  @Test
  void statisticsThatQuoteTheValueAreDropped() throws IOException {
    load();
    pipeline.ok(ERASE);
    Table table = engine.table();
    OutputFile file = table.io().newOutputFile(table.location() + "/metadata/bounds.stats");
    PuffinWriter writer = Puffin.write(file).compressBlobs(PuffinCompressionCodec.ZSTD).build();
    try (writer) {
      writer.add(new Blob("bounds", List.of(1), engine.snapshotId(), 1, UTF_8.encode(PERSON)));
    }
    table
        .updateStatistics()
        .setStatistics(
            new GenericStatisticsFile(
                engine.snapshotId(),
                file.location(),
                writer.fileSize(),
                writer.footerSize(),
                List.of()))
        .commit();

    pipeline.ok(AGAIN);

    assertThat(engine.table().statisticsFiles()).isEmpty();
    assertThat(pipeline.tableFolder("").resolve("metadata/bounds.stats")).doesNotExist();
  }

  @Test
  void theNextLoadFinishesAnErasureThatWasKilledAtAnyCheckOfItsLock() {
    configure(BY_DEVICE);
    load();
    engine.compact();
    engine.table().updateProperties().set("gc.enabled", "false").commit();
    Crash.at(pipeline, Progress.Step.COMMIT, 2, ERASE);
    engine.table().updateProperties().set("gc.enabled", "true").commit();
    long dirty = engine.table().history().get(0).snapshotId();

    for (int checks = 0; engine.table().snapshot(dirty) != null; checks++) {
      purgeUntilKilled(checks);
      assertEverySnapshotCanBeRead();
    }
    assertThat(holders()).isNotEmpty();
    assertThat(pipeline.ok("status").texts("unfinished_upkeep")).containsExactly("erasure");
    pipeline.ok("load");

    assertGone();
    pipeline.expect(Map.of(0, OTHERS));
  }

  @Test
  void propertyThatQuotesTheValueIsNamedAndThenLeavesOldMetadata() {
    load();
    engine.table().updateProperties().set("comment", "without " + PERSON).commit();

    pipeline.run(ERASE).exits(6).says("a property");

    engine.table().updateProperties().remove("comment").commit();
    pipeline.ok(AGAIN);
    assertGone();
  }

  private void purgeUntilKilled(int checks) {
    AtomicInteger left = new AtomicInteger(Integer.MAX_VALUE);
    Runnable lockCheck =
        () -> {
          if (left.getAndDecrement() <= 0) {
            throw new Crash();
          }
        };
    try (EventTable table =
        pipeline.openTable(ClaimPolicy.USUAL, new RunReport(false), lockCheck)) {
      table.fence();
      left.set(checks);
      assertThatThrownBy(() -> table.oldFiles().eraseHistory(Set.of(), reject -> false))
          .isInstanceOf(Crash.class);
    }
  }
}
