package restate.table.iceberg.load;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import restate.datafile.iceberg.TransformKeys;
import restate.datafile.staging.StagingFiles;
import restate.error.ErrorCode;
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
import restate.table.TableScan;
import restate.table.iceberg.core.IcebergTable;
import restate.table.iceberg.scan.IcebergScan;

/** Replaces a batch of periods in one snapshot, whose counts are proved before it is committed. */
public final class IcebergReplacement implements Replacement {
  private final IcebergTable table;
  private final Attempt attempt;
  private final Rejects rejects;
  private final RowShape shape;
  private final StagedData staged;
  private final StoredPeriods held;
  private final PeriodListing listing = new PeriodListing();
  private List<PeriodReplacement> replacements = List.of();
  private List<DataFile> added = List.of();
  private @Nullable CopyOnWriteDelete removal;
  private OptionalLong snapshot = OptionalLong.empty();
  private Set<PeriodId> changedMeanwhile = Set.of();

  public IcebergReplacement(IcebergTable table, Attempt attempt, Rejects rejects) {
    this.table = table;
    this.attempt = attempt;
    this.rejects = rejects;
    this.shape = table.schema().shape();
    this.held = new StoredPeriods(table, listing);
    this.staged = new StagedData(table, attempt);
  }

  @Override
  public StagingFiles files() {
    return staged.files();
  }

  @Override
  public boolean canAppendTo(Version current) {
    return held.isAsCommitted(current.processTime());
  }

  @Override
  public Set<PeriodHour> hoursOf(List<PeriodReplacement> periods) {
    changedMeanwhile = Set.of();
    return held.inspect(Lists.transform(periods, PeriodReplacement::period));
  }

  @Override
  public Set<PeriodId> untouched(List<PeriodReplacement> periods, Set<PeriodHour> near) {
    return periods.stream()
        .map(PeriodReplacement::period)
        .filter(held::wasAsCommitted)
        .collect(toSet());
  }

  @Override
  public void replace(List<PeriodReplacement> periods) {
    replacements = List.copyOf(periods);
    files().keepOnly(periods());
  }

  @Override
  public void prepare() {
    if (table.access().report().isDryRun() || removal != null) {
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
    removal =
        new CopyOnWriteDelete(
            DeleteCondition.ofPeriods(withOldRows, listing), shape, staged.output());
    removal.plan(claimed);
  }

  @Override
  public void publish(Optional<LedgerPosition> position, Steps steps) {
    steps.next(0, 1);
    if (removal == null) {
      table.committer().announce(table.name(), describe());
    } else {
      CopyOnWriteDelete planned = removal;
      snapshot =
          OptionalLong.of(
              staged.output().commit(position, draft -> apply(draft, planned, position)));
    }
    new IcebergRejects(table).replace(attempt, versions(), rejects);
  }

  @Override
  public Set<PeriodId> changedMeanwhile() {
    return changedMeanwhile;
  }

  @Override
  public OptionalLong snapshot() {
    return snapshot;
  }

  /** The attempt deletes the files that it has not committed. */
  @Override
  public void close() {}

  private void apply(Table draft, CopyOnWriteDelete planned, Optional<LedgerPosition> position) {
    changedMeanwhile = held.withNewFiles(draft, periods());
    if (!changedMeanwhile.isEmpty()) {
      throw new Failure(
          ErrorCode.ICEBERG_FAILED,
          "Another engine has just changed the files of "
              + Wording.some(changedMeanwhile)
              + " in "
              + table.name()
              + ". No row was replaced.\nWhen it has finished, run the command again.");
    }
    Set<PeriodHour> touched = PeriodReplacement.touched(replacements);
    TableScan rows = IcebergScan.of(() -> Optional.of(draft), shape).within(touched);
    SortedMap<PeriodHour, Long> wanted = new TreeMap<>();
    replacements.forEach(one -> wanted.putAll(countsAfter(one, draft, rows)));
    planned.commit(
        draft,
        added,
        update -> PeriodLineage.addTo(staged.output().named(update, position), versions()));
    PeriodHour.checkCounts(
        Maps.filterKeys(rows.count(PeriodReplacement.periods(replacements)), touched::contains),
        wanted);
  }

  /**
   * Returns the counts to be proved. If another engine has changed a period since it was found fit
   * to be appended to, that change counts as made after this one.
   */
  private static Map<PeriodHour, Long> countsAfter(
      PeriodReplacement one, Table base, TableScan rows) {
    if (!one.appends() || PeriodLineage.of(base, one.period()).isUndisturbed()) {
      return one.after();
    }
    Map<PeriodHour, Long> counts = new TreeMap<>(rows.count(List.of(one.period().digits())));
    one.after()
        .forEach(
            (hour, after) ->
                counts.merge(hour, after - one.before().getOrDefault(hour, 0L), Long::sum));
    return Maps.filterValues(counts, count -> count != 0);
  }

  private String describe() {
    TransformKeys keys = table.plannedForm().keys(shape);
    SortedSet<String> partitions = new TreeSet<>();
    for (PeriodId period : periods()) {
      files().eventKeys(period).forEach(key -> partitions.add(keys.path(key, period)));
    }
    partitions.remove("");
    return "commit one snapshot that replaces "
        + Wording.some(periods())
        + " with "
        + Wording.count(files().files().size(), "data file")
        + (partitions.isEmpty() ? "" : " in " + Wording.some(partitions));
  }

  private List<PeriodId> periods() {
    return Lists.transform(replacements, PeriodReplacement::period);
  }

  private List<Version> versions() {
    return Lists.transform(replacements, PeriodReplacement::version);
  }
}
