package restate.table.iceberg.load;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;
import restate.datafile.staging.StagingFiles;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.LedgerPosition;
import restate.ledger.Version;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.model.RowShape;
import restate.table.Attempt;
import restate.table.PeriodReplacement;
import restate.table.Replacement;
import restate.table.TableRowCounts;
import restate.table.TableScan;
import restate.table.iceberg.core.FileCopier;
import restate.table.iceberg.core.IcebergTable;
import restate.table.iceberg.scan.IcebergScan;
import restate.table.iceberg.scan.OwnFiles;
import restate.table.iceberg.scan.ScanFilters;
import restate.table.iceberg.scan.SnapshotReader;
import restate.table.iceberg.schema.IcebergDescription;

/** Replaces a batch of periods in one snapshot, whose counts are proved before it is committed. */
public final class IcebergReplacement implements Replacement {
  private final IcebergTable table;
  private final Attempt attempt;
  private final Rejects rejects;
  private final RowShape shape;
  private final StagedData staged;
  private final Map<PeriodId, Held> held = new HashMap<>();
  private List<PeriodReplacement> replacements = List.of();
  private List<DataFile> added = List.of();
  private @Nullable PeriodRemoval removal;
  private OptionalLong snapshot = OptionalLong.empty();

  /** A period's rows in the table, and whether only restate has written and no one deleted any. */
  private static final class Held {
    final Map<PeriodHour, Long> rows = new TreeMap<>();
    boolean isUntouched = true;
  }

  public IcebergReplacement(IcebergTable table, Attempt attempt, Rejects rejects) {
    this.table = table;
    this.attempt = attempt;
    this.rejects = rejects;
    this.shape = table.schema().shape();
    this.staged = new StagedData(table, attempt);
  }

  @Override
  public StagingFiles files() {
    return staged.files();
  }

  @Override
  public boolean canAppendTo(Version current) {
    PeriodId period = current.processTime();
    Set<PeriodHour> hours = TableRowCounts.recorded(table.access().ledger(), period).keySet();
    return isAsCommitted(period, find(List.of(period), filters -> filters.hours(hours)));
  }

  @Override
  public Set<PeriodHour> hoursOf(List<PeriodReplacement> periods) {
    held.putAll(
        find(Lists.transform(periods, PeriodReplacement::period), any -> Expressions.alwaysTrue()));
    return held.values().stream().flatMap(one -> one.rows.keySet().stream()).collect(toSet());
  }

  @Override
  public Set<PeriodId> untouched(List<PeriodReplacement> periods, Set<PeriodHour> near) {
    return periods.stream()
        .map(PeriodReplacement::period)
        .filter(period -> isAsCommitted(period, held))
        .collect(toSet());
  }

  @Override
  public void replace(List<PeriodReplacement> periods) {
    replacements = List.copyOf(periods);
    files().keepOnly(periods());
  }

  @Override
  public void prepare() {
    if (table.access().report().isDryRun()) {
      return;
    }
    Table claimed = table.committer().session().require(table.name());
    added = staged.describe(claimed, periods());
    Set<String> withOldRows =
        replacements.stream()
            .filter(one -> !one.appends())
            .filter(one -> !one.possible().isEmpty() || one.version().kind() != Version.Kind.LOAD)
            .map(one -> one.period().digits())
            .collect(toSet());
    removal = new PeriodRemoval(withOldRows, shape, new FileCopier(staged.output(), shape));
    removal.plan(claimed);
  }

  @Override
  public void publish(Optional<LedgerPosition> position, Steps steps) {
    steps.next(0, 1);
    if (removal == null) {
      table
          .committer()
          .announce(
              table.name(),
              "commit one snapshot that replaces "
                  + Wording.some(periods())
                  + " with "
                  + Wording.count(files().files().size(), "data file"));
    } else {
      PeriodRemoval planned = removal;
      snapshot =
          OptionalLong.of(
              staged.output().commit(position, draft -> apply(draft, planned, position)));
    }
    new IcebergRejects(table)
        .replace(attempt, Lists.transform(replacements, PeriodReplacement::version), rejects);
  }

  @Override
  public OptionalLong snapshot() {
    return snapshot;
  }

  /** The attempt deletes the files that it has not committed. */
  @Override
  public void close() {}

  private void apply(Table draft, PeriodRemoval planned, Optional<LedgerPosition> position) {
    String versions =
        replacements.stream()
            .map(one -> one.period() + "=" + one.version().number())
            .collect(joining(","));
    planned.commit(
        draft,
        added,
        update -> staged.output().named(update, position).set("restate.periods", versions));
    Set<PeriodHour> touched = PeriodReplacement.touched(replacements);
    SortedMap<PeriodHour, Long> wanted = new TreeMap<>();
    replacements.forEach(one -> wanted.putAll(one.after()));
    TableScan rows = IcebergScan.of(() -> Optional.of(draft), shape).within(touched);
    PeriodHour.checkCounts(
        Maps.filterKeys(rows.count(PeriodReplacement.periods(replacements)), touched::contains),
        wanted);
  }

  private List<PeriodId> periods() {
    return Lists.transform(replacements, PeriodReplacement::period);
  }

  private boolean isAsCommitted(PeriodId period, Map<PeriodId, Held> found) {
    Held own = found.get(period);
    return own != null
        && own.isUntouched
        && own.rows.equals(TableRowCounts.recorded(table.access().ledger(), period));
  }

  /** A period with a file that cannot be read is left to the comparison, which says so. */
  private Map<PeriodId, Held> find(
      List<PeriodId> periods, Function<ScanFilters, Expression> where) {
    Map<String, Held> found =
        Maps.toMap(Lists.transform(periods, PeriodId::digits), any -> new Held());
    Optional<BaseTable> current = periods.isEmpty() ? Optional.empty() : table.current();
    if (current.isEmpty() || !IcebergDescription.of(current.get()).hasProcessTime()) {
      return Map.of();
    }
    SnapshotReader reader = new SnapshotReader(current.get(), shape);
    ScanFilters filters = reader.filters();
    for (FileScanTask task :
        reader.files(Expressions.and(filters.periods(found.keySet()), where.apply(filters)))) {
      try {
        reader.count(task).forEach((hour, rows) -> add(found.get(hour.period()), task, hour, rows));
      } catch (Failure e) {
        if (!e.code().isTableFault()) {
          throw e;
        }
        found.values().forEach(one -> one.isUntouched = false);
      }
    }
    return Maps.toMap(periods, period -> requireNonNull(found.get(period.digits())));
  }

  private static void add(@Nullable Held period, FileScanTask task, PeriodHour hour, long rows) {
    if (period != null) {
      period.rows.merge(hour, rows, Long::sum);
      period.isUntouched &= OwnFiles.isUntouched(task);
    }
  }
}
