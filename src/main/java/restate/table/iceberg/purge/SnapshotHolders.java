package restate.table.iceberg.purge;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.WapUtil;
import restate.error.Wording;

/** What keeps snapshots from being dropped: tags, branches, and writes that await their audit. */
final class SnapshotHolders {
  private SnapshotHolders() {}

  /** Names the holders of each snapshot that has any, by its id. */
  static Map<Long, List<String>> of(Table table) {
    ListMultimap<Long, String> holders = ArrayListMultimap.create();
    new TreeMap<>(table.refs())
        .forEach(
            (ref, at) -> {
              if (!ref.equals(SnapshotRef.MAIN_BRANCH)) {
                holders.put(
                    at.snapshotId(),
                    (at.isTag() ? "the tag " : "the branch ") + Wording.printable(ref));
              }
            });
    Set<Long> parents = new HashSet<>();
    Set<String> published = new HashSet<>();
    for (Snapshot snapshot : table.snapshots()) {
      parents.add(snapshot.parentId());
      published.add(WapUtil.publishedWapId(snapshot));
    }
    for (Snapshot snapshot : table.snapshots()) {
      String staged = WapUtil.stagedWapId(snapshot);
      if (staged != null
          && !published.contains(staged)
          && !parents.contains(snapshot.snapshotId())) {
        holders.put(snapshot.snapshotId(), "the staged snapshot " + snapshot.snapshotId());
      }
    }
    return Multimaps.asMap(holders);
  }
}
