package restate.table.iceberg.load;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Collections2;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;
import restate.error.Failure;
import restate.ledger.Ledger;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.model.RowShape;
import restate.table.TableRowCounts;
import restate.table.iceberg.core.IcebergTable;
import restate.table.iceberg.scan.OwnFiles;
import restate.table.iceberg.scan.ScanFilters;
import restate.table.iceberg.scan.SnapshotReader;
import restate.table.iceberg.schema.IcebergDescription;

/** Finds what a table has of the periods that are to be replaced, and whether that changes. */
final class StoredPeriods {
  private final IcebergTable table;
  private final PeriodListing listing;
  private final Ledger ledger;
  private final RowShape shape;
  private final Map<String, Held> inspected = new HashMap<>();

  /** One period's rows in one snapshot. */
  private static final class Held {
    final Map<PeriodHour, Long> rows = new TreeMap<>();
    final Set<String> files = new HashSet<>();
    @Nullable Snapshot snapshot;

    /** Whether they are those that restate has written for the current version, or some of them. */
    boolean isUntouched;
  }

  StoredPeriods(IcebergTable table, PeriodListing listing) {
    this.listing = listing;
    this.table = table;
    this.ledger = table.access().ledger();
    this.shape = table.schema().shape();
  }

  /** Returns true if the table has exactly the rows of the period's current version. */
  boolean isAsCommitted(PeriodId period) {
    Map<PeriodHour, Long> recorded = TableRowCounts.recorded(ledger, period);
    return withPeriods()
        .map(
            reader -> {
              // Only another writer can have put its rows in other event hours.
              Set<String> own = Set.of(period.digits());
              ScanFilters filters = reader.filters();
              List<FileScanTask> files =
                  PeriodLineage.of(reader.table(), period).isUndisturbed()
                      ? reader.files(
                          Expressions.and(filters.periods(own), filters.hours(recorded.keySet())))
                      : listing.files(reader, own);
              return isAsCommitted(period, find(reader, own, files));
            })
        .orElse(false);
  }

  /** Looks for the periods in the whole table, and returns where they have rows. */
  Set<PeriodHour> inspect(List<PeriodId> periods) {
    Set<String> digits = Set.copyOf(Lists.transform(periods, PeriodId::digits));
    if (!digits.isEmpty()) {
      withPeriods()
          .ifPresent(
              reader -> inspected.putAll(find(reader, digits, listing.files(reader, digits))));
    }
    return inspected.values().stream().flatMap(one -> one.rows.keySet().stream()).collect(toSet());
  }

  /** Returns what {@link #isAsCommitted} would have at the time of {@link #inspect}. */
  boolean wasAsCommitted(PeriodId period) {
    return isAsCommitted(period, inspected);
  }

  /** Returns those of the inspected periods that now have rows in files which they had not. */
  Set<PeriodId> withNewFiles(Table now, List<PeriodId> periods) {
    Map<String, Held> earlier =
        Maps.filterEntries(
            inspected,
            one ->
                periods.contains(new PeriodId(one.getKey()))
                    && !Objects.equals(one.getValue().snapshot, now.currentSnapshot()));
    Set<PeriodId> changed = new TreeSet<>();
    if (!earlier.isEmpty()) {
      SnapshotReader reader = new SnapshotReader(now, shape);
      for (FileScanTask task : listing.files(reader, earlier.keySet())) {
        Set<String> unseen =
            Maps.filterValues(earlier, held -> !held.files.contains(task.file().location()))
                .keySet();
        if (!unseen.isEmpty()) {
          Sets.intersection(reader.periodsIn(task), unseen)
              .forEach(one -> changed.add(new PeriodId(one)));
        }
      }
    }
    return changed;
  }

  private Optional<SnapshotReader> withPeriods() {
    return table
        .current()
        .filter(current -> IcebergDescription.of(current).hasProcessTime())
        .map(current -> new SnapshotReader(current, shape));
  }

  private boolean isAsCommitted(PeriodId period, Map<String, Held> found) {
    Held own = found.get(period.digits());
    return own != null
        && own.isUntouched
        && own.rows.equals(TableRowCounts.recorded(ledger, period));
  }

  /** A period with a file that cannot be read is left to the comparison, which says so. */
  private Map<String, Held> find(
      SnapshotReader reader, Set<String> periods, List<FileScanTask> files) {
    Map<String, Held> found = new HashMap<>();
    for (PeriodId period : Collections2.transform(periods, PeriodId::new)) {
      Held held = new Held();
      held.snapshot = reader.table().currentSnapshot();
      held.isUntouched =
          !PeriodLineage.of(reader.table(), period).mayBeRolledBack(ledger.period(period));
      found.put(period.digits(), held);
    }
    for (FileScanTask task : files) {
      try {
        reader
            .count(task, found::containsKey)
            .forEach((hour, rows) -> add(found.get(hour.period()), task, hour, rows));
      } catch (Failure e) {
        if (!e.code().isTableFault()) {
          throw e;
        }
        found.values().forEach(one -> one.isUntouched = false);
      }
    }
    return found;
  }

  private static void add(@Nullable Held period, FileScanTask task, PeriodHour hour, long rows) {
    if (period != null) {
      period.rows.merge(hour, rows, Long::sum);
      period.files.add(task.file().location());
      period.isUntouched &= OwnFiles.isUntouched(task);
    }
  }
}
