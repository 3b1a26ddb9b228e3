package restate.table.iceberg.commit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.Optional;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;
import restate.storage.Json;

/**
 * Chooses the snapshots that a commit drops. Tags and branches keep theirs, and a table with {@code
 * gc.enabled=false} keeps all.
 *
 * <p>Of the current snapshot's ancestors, only the oldest may go. Iceberg up to 1.9 takes a
 * snapshot before a gap for one that was rolled back, and on expiring it deletes the files that it
 * added, even live ones.
 */
public interface SnapshotRetention {
  SnapshotRetention ALL = table -> Optional.empty();

  /** Returns the update that drops the snapshots, unless none is due. It is not yet committed. */
  Optional<ExpireSnapshots> choose(Table table);

  /** Drops those from before this time, as far as the table's own settings allow. */
  static SnapshotRetention since(Instant time) {
    return table -> Optional.of(table.expireSnapshots().expireOlderThan(time.toEpochMilli()));
  }

  /** Returns true if the table allows its snapshots to be dropped, and their files deleted. */
  static boolean allowsDeletion(Table table) {
    return PropertyUtil.propertyAsBoolean(
        table.properties(), TableProperties.GC_ENABLED, TableProperties.GC_ENABLED_DEFAULT);
  }

  /** Counts the snapshots that would go, with or without a new one. It changes nothing. */
  default int count(BaseTable table, boolean afterCommit) {
    TableMetadata base = table.operations().current();
    TableMetadata next = afterCommit ? withAnotherSnapshot(base) : base;
    Table draft = new BaseTable(new DraftOperations(table.operations(), next, ""), table.name());
    return allowsDeletion(draft) ? choose(draft).map(update -> update.apply().size()).orElse(0) : 0;
  }

  private static TableMetadata withAnotherSnapshot(TableMetadata base) {
    ObjectNode json =
        Json.MAPPER
            .createObjectNode()
            .put("snapshot-id", 0)
            .put("sequence-number", base.nextSequenceNumber())
            .put("timestamp-ms", base.lastUpdatedMillis())
            .put("first-row-id", base.nextRowId())
            .put("added-rows", 0)
            .put("manifest-list", "");
    if (base.currentSnapshot() != null) {
      json.put("parent-snapshot-id", base.currentSnapshot().snapshotId());
    }
    return TableMetadata.buildFrom(base)
        .setBranchSnapshot(SnapshotParser.fromJson(json.toString()), SnapshotRef.MAIN_BRANCH)
        .build();
  }
}
