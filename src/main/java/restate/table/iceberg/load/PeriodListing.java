package restate.table.iceberg.load;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;
import restate.table.iceberg.scan.SnapshotReader;

/**
 * Lists the files of one table that may have rows of some periods. Another engine may have put
 * those anywhere, so a listing reads every manifest. The last one serves while the table stays the
 * same.
 */
final class PeriodListing {
  private @Nullable Snapshot snapshot;
  private Set<String> listed = Set.of();
  private List<FileScanTask> files = List.of();

  /** The result may have other periods' files too. */
  List<FileScanTask> files(SnapshotReader reader, Set<String> periods) {
    if (periods.isEmpty()) {
      return List.of();
    }
    Snapshot current = reader.table().currentSnapshot();
    if (!Objects.equals(snapshot, current) || !listed.containsAll(periods)) {
      files = reader.files(reader.filters().periods(periods));
      listed = Set.copyOf(periods);
      snapshot = current;
    }
    return files;
  }
}
