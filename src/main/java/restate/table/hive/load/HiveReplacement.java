package restate.table.hive.load;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Suppliers;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import restate.datafile.staging.StagingFiles;
import restate.ledger.LedgerPosition;
import restate.ledger.Version;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.table.Attempt;
import restate.table.PeriodReplacement;
import restate.table.Replacement;
import restate.table.files.FileContents;
import restate.table.hive.core.HiveTable;
import restate.table.hive.core.StagingArea;
import restate.table.hive.core.StatementChange;
import restate.table.hive.scan.PlannedFiles;
import restate.table.hive.sql.TableSql;

/** Replaces a batch of periods in a Hive table of any layout, by any route. */
public final class HiveReplacement implements Replacement {
  private final HiveTable table;
  private final String attempt;
  private final LoadRoute route;
  private final StagingArea staging;
  private final RejectsTable rejects;
  private List<PeriodReplacement> replacements = List.of();

  private StatementChange statements;
  private @Nullable CommittedFiles committed;

  public HiveReplacement(HiveTable table, Attempt attempt, Rejects rejects) {
    this.table = table;
    this.attempt = attempt.id();
    this.route =
        table.writesOwnFiles()
            ? new DirectRoute(table, attempt)
            : new StagedRoute(table, StagingArea.of(table, attempt));
    this.staging = route.staging();
    this.rejects = new RejectsTable(table, attempt, rejects);
    this.statements = new StatementChange(table, List.of());
  }

  @Override
  public StagingFiles files() {
    return staging.files();
  }

  @Override
  public boolean canAppendTo(Version current) {
    return table.writesOwnFiles()
        && table.exists()
        && committedFiles().areAsCommitted(current.processTime(), Set.of());
  }

  @Override
  public void checkReplaceable(PeriodReplacement period) {
    if (table.schema().layout().hasOwnFiles() && table.exists()) {
      new SharedPartitions(table).checkReadable(period, files());
      committedFiles().checkAllAreOurs(period);
    }
  }

  @Override
  public Set<PeriodId> untouched(List<PeriodReplacement> periods, Set<PeriodHour> near) {
    if (table.schema().layout().hasOwnFiles()) {
      CommittedFiles files = committedFiles();
      return periods.stream()
          .map(PeriodReplacement::period)
          .filter(
              period ->
                  files.areAsCommitted(
                      period, Sets.filter(near, hour -> hour.period().equals(period.digits()))))
          .collect(toSet());
    }
    TableSql rows =
        table.storedSql().within(near).from(Optional.ofNullable(table.ledger().cutoffs().table()));
    return new UntouchedProof(
            table,
            route::sharedFolder,
            Suppliers.memoize(() -> table.fileForm().format(table.storedShape())))
        .untouched(periods, rows);
  }

  @Override
  public void replace(List<PeriodReplacement> periods) {
    replacements = List.copyOf(periods);
    if (table.isAcid()) {
      // The MERGE finds a period's old rows by its marker row.
      files().mark(PeriodReplacement.periods(periods));
    }
    files().keepOnly(periods.stream().map(PeriodReplacement::period).toList());
    rejects.stage(periods.stream().map(PeriodReplacement::version).toList());
    table.createDatabaseIfMissing();
    route.checkStaging();
  }

  /** Has Hive compile the loads, so that an error in them shows before anything is dropped. */
  @Override
  public void prepare() {
    rejects.attach();
    List<StatementChange.Step> steps =
        new ArrayList<>(
            StatementChange.Step.of(new SharedPartitions(table).addColumns(replacements)));
    steps.addAll(route.prepare(replacements));
    steps.addAll(StatementChange.Step.of(rejects.statements()));
    statements = StatementChange.of(table, steps);
  }

  @Override
  public void publish(Optional<LedgerPosition> position, Steps steps) {
    statements.publish(position, steps);
  }

  @Override
  public void prove() {
    List<String> periods = PeriodReplacement.periods(replacements);
    TableSql counted = table.sql().within(PeriodReplacement.touched(replacements));
    route.analyze();
    if (table.report().isDryRun()) {
      table.announce(counted.count(periods));
      return;
    }
    SortedMap<PeriodHour, Long> wanted = new TreeMap<>();
    replacements.forEach(one -> wanted.putAll(one.after()));
    // The footers can only confirm. If they differ, Hive's count decides.
    if (wanted.isEmpty()
        || PlannedFiles.find(table, counted, periods, route.sharedFolder())
            .filter(files -> files.confirm(wanted, attempt))
            .isEmpty()) {
      PeriodHour.checkCounts(table.queries().count(counted, periods), wanted);
    }
    rejects.checkCounts();
    route.finish(replacements, statements);
  }

  @Override
  public void close() {
    table.unlessDryRun(new FormerDirectFolders(table)::deleteUnused);
  }

  private CommittedFiles committedFiles() {
    if (committed == null) {
      committed = new CommittedFiles(table, new FileContents(table.shape(), files().tableFormat()));
    }
    return committed;
  }
}
