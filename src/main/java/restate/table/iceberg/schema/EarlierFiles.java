package restate.table.iceberg.schema;

import com.google.common.primitives.Longs;
import java.util.Comparator;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types;
import restate.datafile.iceberg.IcebergNames;
import restate.model.PartitionKeys;

/**
 * Tells the data files that are older than a table's {@code process_time}. They have no metrics for
 * it, so each scan for a period would otherwise open them all.
 */
public record EarlierFiles(TableMetadata table) {
  /**
   * The table property with the last sequence number at which the table lacked the column. The
   * table's UUID precedes it, since properties may be copied to another table.
   */
  private static final String LAST_SEQUENCE = "restate.no-process-time-until";

  /** Stands for that number in format version 1, which has none. Only metrics can tell there. */
  private static final String BY_METRICS = "metrics";

  private static final String METRICS_MODE =
      TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + PartitionKeys.PROCESS_TIME;
  private static final String FULL = "full";

  public static EarlierFiles of(Table table) {
    return new EarlierFiles(((HasTableOperations) table).operations().current());
  }

  /**
   * Makes a change of a draft's columns, and notes the moment if it appends {@code process_time}.
   */
  public static void noteAround(Table draft, Runnable change) {
    TableMetadata before = of(draft).table();
    change.run();
    if (IcebergNames.find(before.schema(), PartitionKeys.PROCESS_TIME).isEmpty()) {
      String last =
          before.formatVersion() == 1 ? BY_METRICS : Long.toString(before.lastSequenceNumber());
      draft
          .updateProperties()
          .set(LAST_SEQUENCE, before.uuid() + " " + last)
          .set(METRICS_MODE, FULL)
          .commit();
    }
  }

  /** Returns what a claim can still note of a table whose column another engine has appended. */
  public static Map<String, String> lackingProperties(TableMetadata table) {
    Types.NestedField period =
        IcebergNames.find(table.schema(), PartitionKeys.PROCESS_TIME).orElse(null);
    if (period == null || table.properties().containsKey(LAST_SEQUENCE)) {
      return Map.of();
    }
    return table.snapshots().stream()
        .filter(snapshot -> snapshot.sequenceNumber() > 0 && lacks(table, snapshot, period))
        .map(Snapshot::sequenceNumber)
        .max(Comparator.naturalOrder())
        .map(last -> Map.of(LAST_SEQUENCE, table.uuid() + " " + last))
        .orElse(Map.of());
  }

  /**
   * Returns true if the file is known to lack the column. It must have been listed with its
   * metrics.
   */
  public boolean contains(DataFile file, Types.NestedField period) {
    String noted = table.property(LAST_SEQUENCE, "");
    if (!noted.startsWith(table.uuid() + " ") || period.initialDefault() != null) {
      return false;
    }
    String last = noted.substring(noted.indexOf(' ') + 1);
    if (last.equals(BY_METRICS)) {
      Map<Integer, Long> counts = file.valueCounts();
      return FULL.equals(table.properties().get(METRICS_MODE))
          && counts != null
          && !counts.isEmpty()
          && !counts.containsKey(period.fieldId());
    }
    Long bound = Longs.tryParse(last);
    return bound != null && file.dataSequenceNumber() != null && file.dataSequenceNumber() <= bound;
  }

  private static boolean lacks(TableMetadata table, Snapshot snapshot, Types.NestedField period) {
    Schema then = snapshot.schemaId() == null ? null : table.schemasById().get(snapshot.schemaId());
    return then != null && then.findField(period.fieldId()) == null;
  }
}
