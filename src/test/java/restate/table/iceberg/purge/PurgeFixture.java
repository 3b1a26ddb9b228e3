package restate.table.iceberg.purge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.google.common.collect.Maps;
import com.google.common.collect.ObjectArrays;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.AfterEach;
import restate.testing.DecodedFiles;
import restate.testing.Event;
import restate.testing.IcebergSite;
import restate.testing.OtherEngine;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** An Iceberg table that another engine uses too, with a search of every file in its warehouse. */
abstract class PurgeFixture {
  static final String PERSON = "forget-me";
  static final String[] ERASE = {
    "erase", "--column", "device_id", "--value", PERSON, "--reason", "test"
  };
  static final String[] DRY_RUN = ObjectArrays.concat(ERASE, "--dry-run");
  static final String[] AGAIN = {"erase", "--again", "--reason", "test"};
  static final String BY_DEVICE = "partition-by: [device_id]\n";
  static final List<Event> OTHERS = Event.of(0, 4, 1);

  final TestPipeline pipeline = TestPipeline.onIceberg();
  final OtherEngine engine = new OtherEngine(pipeline);

  @AfterEach
  void disconnect() {
    engine.close();
  }

  void configure(String yaml) {
    pipeline.configure(TestPipeline.COLUMNS + yaml);
  }

  void load() {
    pipeline.land(0, Event.both(OTHERS, own(0)));
    pipeline.ok("load");
  }

  static List<Event> own(int index) {
    return named(PERSON, index);
  }

  static List<Event> named(String device, int index) {
    return List.of(new Event(device, "PLAY-ONCE", Event.start(index - 1), 1, 2));
  }

  void assertGone() {
    assertThat(holders()).isEmpty();
    assertThat(DecodedFiles.with(PERSON, pipeline.path("state"))).isEmpty();
    assertEverySnapshotCanBeRead();
  }

  void assertEverySnapshotCanBeRead() {
    Table table = engine.table();
    for (Snapshot snapshot : table.snapshots()) {
      assertThatCode(
              () ->
                  IcebergSite.records(
                      IcebergGenerics.read(table).useSnapshot(snapshot.snapshotId())))
          .doesNotThrowAnyException();
    }
  }

  /**
   * Returns the files and folders of the warehouse that have the value in their content or path.
   */
  Set<Path> holders() {
    Set<Path> found = new TreeSet<>(DecodedFiles.with(PERSON, warehouse()));
    try (Stream<Path> all = Files.walk(warehouse())) {
      all.filter(path -> path.toString().contains(PERSON)).forEach(found::add);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return found;
  }

  Map<Path, Long> sizes() {
    return Maps.toMap(TestFiles.files(warehouse()), file -> file.toFile().length());
  }

  Path warehouse() {
    return pipeline.tableFolder("").getParent();
  }
}
