package restate.table.hive.load;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import restate.datafile.staging.StagingFiles;
import restate.ledger.LedgerPosition;
import restate.model.Partition;
import restate.model.PeriodId;
import restate.table.Attempt;
import restate.table.PeriodReplacement;
import restate.table.Replacement;
import restate.table.hive.core.HiveTable;
import restate.table.hive.core.Layout;
import restate.table.hive.core.StagingArea;
import restate.table.hive.core.StatementChange;
import restate.table.hive.scan.OrcPartitions;
import restate.table.hive.sql.TableSql;

/** Replaces a batch of periods in a Hive table of any layout, by any route. */
public final class HiveReplacement implements Replacement {
  private final HiveTable table;
  private final LoadRoute route;
  private final StagingArea staging;
  private final RejectsTable rejects;
  private List<PeriodReplacement> replacements = List.of();
  private List<String> loads = List.of();
  private StatementChange statements;

  public HiveReplacement(HiveTable table, Attempt attempt, Rejects rejects) {
    this.table = table;
    this.route =
        switch (table.settings().route()) {
          case STAGED -> new StagedRoute(table, StagingArea.of(table, attempt));
          case DIRECT -> DirectRoute.of(table, attempt);
        };
    this.staging = route.staging();
    this.rejects = new RejectsTable(table, attempt, rejects);
    this.statements = new StatementChange(table, List.of());
  }

  @Override
  public StagingFiles files() {
    return staging.files();
  }

  @Override
  public Set<PeriodId> untouched(List<PeriodReplacement> periods, Set<Partition> near) {
    TableSql rows =
        table.storedSql().within(near).from(Optional.ofNullable(table.ledger().cutoffs().table()));
    return new UntouchedProof(table, route::sharedFolder).untouched(periods, rows);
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
    Layout.Plan plan =
        table.layout().plan(replacements, () -> route.loads(replacements), staging.table());
    loads = plan.loads();
    table.unlessDryRun(() -> route.compile(loads));
    List<String> all =
        Stream.concat(plan.statements().stream(), rejects.statements().stream()).toList();
    statements = new StatementChange(table, all);
  }

  @Override
  public void publish(Optional<LedgerPosition> position, Steps steps) {
    statements.publish(position, steps);
  }

  @Override
  public void prove() {
    List<String> periods = PeriodReplacement.periods(replacements);
    TableSql counted = table.sql().within(PeriodReplacement.touched(replacements));
    route.analyze(replacements);
    if (table.report().isDryRun()) {
      table.announce(counted.count(periods));
      return;
    }
    SortedMap<Partition, Long> wanted = new TreeMap<>();
    replacements.forEach(one -> wanted.putAll(one.after()));
    // The footers can only confirm. If they differ, Hive's count decides.
    if (wanted.isEmpty()
        || OrcPartitions.find(table, table.sql(), periods, route.sharedFolder())
            .filter(files -> files.counts().equals(wanted))
            .isEmpty()) {
      Partition.checkCounts(table.queries().count(counted, periods), wanted);
    }
    rejects.checkCounts();
    route.finish(replacements, statements.rowsWrittenBy(loads));
  }

  @Override
  public void close() {
    table.unlessDryRun(new DirectRouteFolders(table)::deleteUnused);
  }
}
