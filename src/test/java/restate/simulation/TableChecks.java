package restate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Collections2;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import restate.ledger.RetentionCutoffs;
import restate.model.EventHour;
import restate.model.Partition;
import restate.model.PartitionKeys;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.simulation.MemoryPartitions.Row;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;

/** Looks at a {@link World}'s table as its readers do, through the metastore and by path. */
final class TableChecks {
  private static final String OTHER_JOBS_FILE = "part-00000.orc";

  private static final String ELSEWHERE = "elsewhere/";

  private final MemoryStore store;
  private final MemoryMetastore table;
  private final MemoryPartitions partitions;
  private final String root;
  private final Map<String, byte[]> present = new HashMap<>();
  private final Set<String> named = new HashSet<>();
  private @Nullable Partition shared;

  TableChecks(MemoryStore store, MemoryHive hive) {
    this.store = store;
    this.table = hive.metastore();
    this.partitions = hive.partitions();
    this.root = table.folder().path().toUri().getPath();
  }

  /** Returns the ids of restate's rows, and fails if one is in the wrong partition. */
  Map<PeriodHour, List<String>> rows() {
    Map<PeriodHour, List<String>> rows = new HashMap<>();
    for (Row row : partitions.rows(any -> true)) {
      if (row.period() != null) {
        if (!row.hour().startsWith(table.timeOf(row.partition()))
            || !FeedFile.keyOf(row.id()).equals(row.values().get("k"))) {
          throw new AssertionError("This row has the wrong keys: " + row);
        }
        rows.computeIfAbsent(
                PeriodHour.of(new EventHour(row.hour()), new PeriodId(row.period())),
                any -> new ArrayList<>())
            .add(row.id());
      }
    }
    return rows;
  }

  /**
   * Has another job fill a partition that restate uses too, unless it has or the layout forbids it.
   */
  void shareWithAnotherJob() {
    if (shared == null && table.columns().containsKey(PartitionKeys.PROCESS_TIME)) {
      shared = table.partition(Map.of("dt", "2017-01-11", "k", new FeedFile(0, 0, 0).key(0)));
      partitions.add(shared);
      OrcText.write(
          table.usualFolder(shared).child(OTHER_JOBS_FILE),
          Map.of("id", "string"),
          List.of(List.of("theirs")));
      partitions.analyze(shared::equals);
    }
  }

  /** Gives a period's partitions other folders than their usual ones, as release 0.2.0 did. */
  void moveElsewhere(PeriodId period) {
    for (Partition partition :
        List.copyOf(
            Sets.filter(
                partitions.folders().keySet(), one -> one.period().equals(period.digits())))) {
      Location old = partitions.folders().get(partition);
      Location other =
          table.folder().parent().child(ELSEWHERE + SqlText.digits(partition.toString()));
      Folders.move(old, other);
      Folders.removeEmptyBelow(table.folder(), old.parent());
      partitions.move(partition, other);
      partitions.analyze(partition::equals);
    }
  }

  /** Fails if a data file has changed or come back, or if another job's is gone. */
  void checkFilesAreImmutable() {
    Map<String, byte[]> now = new HashMap<>();
    store
        .backUp(root)
        .forEach(
            (path, node) -> {
              if (node.bytes() != null
                  && !path.contains("/_")
                  && !path.contains("/.")
                  && !path.endsWith("/000000_0")) {
                if (!named.add(path) && !Arrays.equals(present.get(path), node.bytes())) {
                  throw new AssertionError(path + " has changed, or has come back");
                }
                now.put(path, node.bytes());
              }
            });
    present.clear();
    present.putAll(now);
    if (shared != null
        && partitions.rows(shared::equals).stream().noneMatch(row -> row.period() == null)) {
      throw new AssertionError("The other job's rows are gone");
    }
  }

  /**
   * Fails unless a reader that goes by path finds the metastore's rows, MSCK REPAIR would change
   * nothing, and the statistics are true.
   *
   * @param emptyFolders whether a folder with no files may lack a partition
   */
  void checkMetastoreAgrees(boolean emptyFolders) {
    List<Location> folders = List.of(table.folder());
    for (int level = 0; level < table.keys().size(); level++) {
      folders =
          folders.stream()
              .flatMap(folder -> MemoryPartitions.files(folder).stream())
              .map(FileEntry::location)
              .toList();
    }
    Collection<Location> known =
        Collections2.filter(
            partitions.folders().values(), folder -> !folder.uri().contains(ELSEWHERE));
    assertThat(
            folders.stream()
                .filter(
                    folder ->
                        !table.keys().isEmpty()
                            && (!emptyFolders
                                || known.contains(folder)
                                || !folder.list().isEmpty())))
        .as("the partitions' folders, by path")
        .containsExactlyInAnyOrderElementsOf(known);
    partitions
        .folders()
        .forEach(
            (partition, folder) ->
                assertThat(partitions.statistics(partition))
                    .as("the statistics of %s", partition)
                    .contains(partitions.rows(partition, folder).size()));
  }

  /** Fails if a partition is before the cut-off, and restate should have dropped it. */
  void checkExpired(RetentionCutoffs cutoffs) {
    assertThat(rows().keySet())
        .as("the hours that have rows")
        .allMatch(hour -> cutoffs.keeps(hour.hour().orElseThrow()));
    assertThat(partitions.folders().keySet())
        .as("the partitions that are left")
        .allMatch(
            partition ->
                cutoffs.table() == null
                    || partition.equals(shared)
                    || (table.timeOf(partition) + "99").compareTo(cutoffs.table().digits()) >= 0);
  }

  void checkNothingIsLeft(String state) {
    assertThat(store.backUp(state + "/swaps").keySet()).as("the notes of swaps").isEmpty();
    assertThat(store.backUp(root).keySet())
        .as("the table's folder")
        .noneMatch(path -> path.contains("/_") || path.contains("/."));
  }
}
