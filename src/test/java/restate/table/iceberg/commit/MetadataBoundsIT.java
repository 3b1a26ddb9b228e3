package restate.table.iceberg.commit;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.Test;
import restate.config.CatalogSettings;
import restate.report.Progress;
import restate.testing.AgedTable;
import restate.testing.Event;
import restate.testing.OtherEngine;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class MetadataBoundsIT {
  private final TestPipeline pipeline = TestPipeline.onIceberg();

  @Test
  void loadsKeepTheMetadataSmallAndSpareWhatIsNotTheirs() {
    pipeline.land(0, Event.of(0, 2, 1));
    pipeline.ok("load");
    Path replaced = Iterables.getOnlyElement(pipeline.dataFiles());
    pipeline.land(0, Event.of(0, 3, 1));
    pipeline.ok("reprocess", "--process-time", Event.period(0));
    try (OtherEngine other = new OtherEngine(pipeline)) {
      other.table().manageSnapshots().createTag("audit", other.snapshotId()).commit();
      other.append(null, Event.of(0, 1, 1));
      long foreign = other.snapshotId();

      other.table().updateProperties().set(TableProperties.MIN_SNAPSHOTS_TO_KEEP, "1000").commit();
      AgedTable.age(pipeline, 222);
      assertThat(other.table().snapshots()).hasSize(225);
      // With this gap, the other snapshot is no ancestor of the current one.
      other
          .table()
          .expireSnapshots()
          .expireSnapshotId(Iterables.get(other.table().snapshots(), 100).snapshotId())
          .cleanupLevel(ExpireSnapshots.CleanupLevel.METADATA_ONLY)
          .commit();
      other.table().updateProperties().remove(TableProperties.MIN_SNAPSHOTS_TO_KEEP).commit();
      pipeline.land(1, Event.of(1, 1, 1));
      pipeline.ok("load");

      Table table = other.table();
      assertThat(table.snapshots()).hasSize(202);
      assertThat(table.snapshot(foreign)).isNotNull();
      assertThat(table.snapshot("audit")).isNotNull();
      assertThat(table.properties()).doesNotContainKey(TableProperties.MANIFEST_TARGET_SIZE_BYTES);
      assertThat(table.currentSnapshot().allManifests(table.io()))
          .hasSizeLessThan(50)
          .allMatch(manifest -> manifest.length() < 300_000);
      assertThat(replaced).doesNotExist();
      assertThat(pipeline.dataFiles()).hasSize(3);

      Set<String> reachable = new HashSet<>();
      for (Snapshot snapshot : table.snapshots()) {
        reachable.add(nameOf(snapshot.manifestListLocation()));
        snapshot
            .allManifests(table.io())
            .forEach(manifest -> reachable.add(nameOf(manifest.path())));
      }
      List<String> stored =
          Lists.transform(
              TestFiles.files(pipeline.tableFolder("").resolve("metadata")),
              file -> nameOf(file.toString()));
      assertThat(stored.stream().filter(name -> name.endsWith(".avro")).collect(toSet()))
          .isEqualTo(reachable);
      assertThat(stored).filteredOn(name -> name.endsWith(".json")).hasSize(21);
      assertThat(TestFiles.files(pipeline.path("state/attempts"))).isEmpty();
      assertThat(TestFiles.files(pipeline.path("state/expired-snapshots"))).isEmpty();
    }
  }

  @Test
  void loadsLeaveNoGapAfterAnotherEnginesSnapshotUntilThatIsOld() {
    pipeline.land(0, Event.of(0, 2, 1));
    pipeline.ok("load");
    try (OtherEngine other = new OtherEngine(pipeline)) {
      other.append(null, Event.of(0, 1, 1));
      long foreign = other.snapshotId();
      AgedTable.age(pipeline, 222);

      pipeline.land(1, Event.of(1, 1, 1));
      pipeline.ok("load");

      assertThat(SnapshotUtil.currentAncestorIds(other.table())).contains(foreign);

      pipeline.configure(TestPipeline.COLUMNS + "iceberg: {keep: 0s}").land(2, Event.of(2, 1, 1));
      pipeline.ok("load");
      assertThat(other.table().snapshots()).hasSize(200);
    }
  }

  @Test
  void reprocessReadsAnotherPeriodsManifestOnlyOnce() {
    List<Event> other = pipeline.land(0, Event.of(0, 2, 1));
    pipeline.ok("load");
    Path manifest =
        Iterables.find(
            TestFiles.files(pipeline.tableFolder("").resolve("metadata")),
            file -> file.toString().endsWith("-m0.avro"));
    pipeline.land(1, Event.of(1, 2, 1));
    pipeline.ok("load");
    List<Event> corrected = pipeline.land(1, Event.of(1, 3, 1));
    Path aside = pipeline.path("aside");
    Progress hideAfterTheSearch =
        (step, subject) -> {
          if (step == Progress.Step.CHECK) {
            TestFiles.unchecked(() -> Files.move(manifest, aside));
          }
        };

    pipeline.run(hideAfterTheSearch, "reprocess", "--process-time", Event.period(1)).exits(0);

    TestFiles.unchecked(() -> Files.move(aside, manifest));
    pipeline.expect(Map.of(0, other, 1, corrected));
  }

  @Test
  void clearingUpSparesWhatATableInTheSameFolderIsWriting() {
    pipeline.land(0, Event.of(0, 2, 1));
    pipeline.ok("load");
    Path folder = pipeline.tableFolder("").resolve("metadata");
    Path committed =
        TestFiles.write(folder.resolve("00000-a.metadata.json"), "{\"table-uuid\": \"b\"}");
    Path begun = TestFiles.write(folder.resolve("00001-a.metadata.json"), "");

    try (OtherEngine other = new OtherEngine(pipeline)) {
      CatalogSettings catalog =
          new CatalogSettings(CatalogSettings.Type.JDBC, "", Optional.empty(), Map.of(), Map.of());
      StrayMetadata.delete((BaseTable) other.table(), catalog);
      assertThat(List.of(committed, begun)).allMatch(Files::exists);

      TestFiles.delete(committed);
      StrayMetadata.delete((BaseTable) other.table(), catalog);
      assertThat(begun).doesNotExist();
    }
  }

  private static String nameOf(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }
}
