package restate.table.iceberg.commit;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.SnapshotUtil;

/** Keeps what a load reads and writes of a table's metadata from growing with the table's age. */
final class MetadataBounds {
  /** More than a week of hourly loads. Each adds a kilobyte to the table's metadata file. */
  private static final int SNAPSHOTS = 200;

  /** Finding the files of dropped snapshots costs little more for many than for one. */
  private static final int DROPPED_AT_ONCE = 20;

  /**
   * A load reads the newest manifests, and now and then merges them. At Iceberg's 8 MB, those would
   * list the files of thousands of loads.
   */
  private static final int MANIFEST_BYTES = 256 << 10;

  private MetadataBounds() {}

  /**
   * Is the {@link SnapshotRetention} of an ordinary commit. It drops only snapshots that restate
   * has made or that change no row, and none that the table's own settings ask for. Another
   * engine's change keeps all later snapshots, until it is old enough for {@code expire} to drop.
   */
  static Optional<ExpireSnapshots> oldestSnapshots(Table table, Duration keep) {
    Map<String, String> properties = table.properties();
    int kept =
        Math.max(
            SNAPSHOTS,
            PropertyUtil.propertyAsInt(properties, TableProperties.MIN_SNAPSHOTS_TO_KEEP, 1));
    // A rollback leaves snapshots that are not ancestors of the current one.
    List<Snapshot> all = Lists.newArrayList(table.snapshots());
    if (all.size() - kept < DROPPED_AT_ONCE) {
      return Optional.empty();
    }
    ExpireSnapshots allowed = table.expireSnapshots().retainLast(kept);
    if (!properties.containsKey(TableProperties.MAX_SNAPSHOT_AGE_MS)) {
      allowed.expireOlderThan(table.currentSnapshot().timestampMillis());
    }
    Set<Long> ancestors = Set.copyOf(SnapshotUtil.currentAncestorIds(table));
    long keptSince = table.currentSnapshot().timestampMillis() - keep.toMillis();
    Predicate<Snapshot> isSpared =
        snapshot ->
            TableAttempt.isForeignChange(snapshot) && snapshot.timestampMillis() >= keptSince;
    Set<Snapshot> oldest =
        all.stream()
            .limit(all.size() - kept)
            .takeWhile(
                snapshot -> !(isSpared.test(snapshot) && ancestors.contains(snapshot.snapshotId())))
            .filter(isSpared.negate())
            .collect(toSet());
    List<Long> dropped =
        allowed.apply().stream().filter(oldest::contains).map(Snapshot::snapshotId).toList();

    if (dropped.size() < DROPPED_AT_ONCE) {
      return Optional.empty();
    }
    ExpireSnapshots update = table.expireSnapshots().expireOlderThan(0);
    dropped.forEach(update::expireSnapshotId);
    return Optional.of(update);
  }

  /**
   * Changes a draft with small manifests, unless the table sets their size. Its properties stay.
   */
  static void withSmallManifests(Table draft, Consumer<Table> change) {
    String key = TableProperties.MANIFEST_TARGET_SIZE_BYTES;
    if (draft.properties().containsKey(key)) {
      change.accept(draft);
    } else {
      draft.updateProperties().set(key, Integer.toString(MANIFEST_BYTES)).commit();
      change.accept(draft);
      draft.updateProperties().remove(key).commit();
    }
  }
}
