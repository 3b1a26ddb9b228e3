package restate.extension.delta;

import com.google.common.collect.Maps;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampNTZType;
import io.delta.kernel.types.TimestampType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.ledger.Version;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.Grain;
import restate.model.PartitionKeys;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.model.RowShape;
import restate.storage.FileEntry;

/** Compares the files in a Delta table's log with the ledger, and with the files on disk. */
final class DeltaComparison {
  private final Ledger ledger;
  private final Grain grain;
  private final Map<String, List<DeltaFile>> kept = new TreeMap<>();
  private final Set<String> removed = new TreeSet<>();
  private final Map<PeriodId, PeriodSummary> periods = new TreeMap<>();

  /** Compares the files with the ledger. A period with an unsound file must be rewritten whole. */
  DeltaComparison(Ledger ledger, List<DeltaFile> files, Predicate<DeltaFile> sound) {
    this.ledger = ledger;
    this.grain = ledger.grain();
    for (DeltaFile file : files) {
      PeriodHour partition = file.partition(grain);
      if (partition.hour().filter(ledger.cutoffs()::keeps).isPresent()) {
        kept.computeIfAbsent(partition.period(), period -> new ArrayList<>()).add(file);
      } else {
        removed.add(file.path());
      }
    }
    Map<String, List<DeltaFile>> stale = new HashMap<>(kept);
    for (PeriodSummary period : ledger.summaries()) {
      List<DeltaFile> own = kept.getOrDefault(period.processTime().digits(), List.of());
      if (own.stream().allMatch(file -> file.version() == period.version() && sound.test(file))
          && own.stream().mapToLong(DeltaFile::rows).sum() == period.rows()) {
        stale.remove(period.processTime().digits());
      } else {
        periods.put(period.processTime(), period);
      }
    }
    stale.values().forEach(some -> some.forEach(file -> removed.add(file.path())));
  }

  /**
   * Returns the Delta schema: the table's columns, and then the usual partition keys whatever the
   * table's are. A copy whose times have a zone, as those that Hive 3 wrote do, keeps that type.
   */
  static StructType schema(RowShape shape, DeltaLog log) {
    CopyColumns.check(shape.columns(), shape.grain());
    boolean isZoned = log.schema().filter(DeltaSchemas::hasZonedTimes).isPresent();
    List<Column> columns = new ArrayList<>(shape.columns());
    PartitionKeys.of(shape.grain()).forEach(key -> columns.add(new Column(key, ColumnType.STRING)));
    return DeltaSchemas.of(
        columns, isZoned ? TimestampType.TIMESTAMP : TimestampNTZType.TIMESTAMP_NTZ);
  }

  /**
   * Returns whether old files can be read with the new schema, as they can if it only adds columns.
   */
  static boolean serves(StructType old, StructType now) {
    Map<String, StructField> fields = Maps.uniqueIndex(now.fields(), StructField::getName);
    return old.fields().stream().allMatch(field -> field.equals(fields.get(field.getName())));
  }

  /** Returns the fault of each file in the log that is missing on disk or has another size. */
  static Map<String, String> damaged(List<DeltaFile> files, Map<String, FileEntry> onDisk) {
    Map<String, String> damaged = new TreeMap<>();
    for (DeltaFile file : files) {
      FileEntry found = onDisk.get(file.path());
      if (found == null || found.size() != file.size()) {
        damaged.put(file.path(), found == null ? "missing" : "of another size than the log has");
      }
    }
    return damaged;
  }

  /** Returns the paths of the files that must be removed from the log. */
  Set<String> removed() {
    return removed;
  }

  /** Returns the periods that must be written. */
  Map<PeriodId, PeriodSummary> periods() {
    return periods;
  }

  /** Returns the expected row count of each partition of these periods. */
  SortedMap<PeriodHour, Long> partitions(Collection<PeriodId> some) {
    SortedMap<PeriodHour, Long> wanted = new TreeMap<>();
    for (PeriodId period : some) {
      Version current = ledger.period(period).current().orElseThrow();
      wanted.putAll(PeriodHour.rows(period, ledger.cutoffs().kept(current)));
    }
    return wanted;
  }

  List<DeltaFile> filesOf(PeriodId period) {
    return kept.getOrDefault(period.digits(), List.of());
  }
}
