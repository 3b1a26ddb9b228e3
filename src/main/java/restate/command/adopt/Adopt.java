package restate.command.adopt;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import restate.commit.PeriodReplacer;
import restate.commit.Run;
import restate.config.SourceSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Refusal;
import restate.error.Wording;
import restate.extension.RunContext;
import restate.extension.RunSpec;
import restate.hive.TableDescription;
import restate.input.landing.Landing;
import restate.input.landing.LandingFile;
import restate.ledger.Entry;
import restate.ledger.PeriodChange;
import restate.ledger.PeriodHistory;
import restate.ledger.PeriodSummary;
import restate.ledger.RetentionCutoffs;
import restate.model.EventHour;
import restate.model.Partition;
import restate.model.PeriodRange;
import restate.model.ProcessTime;
import restate.model.TableName;
import restate.report.PeriodResult;
import restate.report.Progress;
import restate.table.HiveTable;
import restate.table.TableRowCounts;
import restate.table.TableSql;
import restate.table.Workspace;
import restate.table.layout.Layout;

/** Records the periods that Hive has and the ledger lacks. It changes no rows. */
public final class Adopt {
  static final int PERIODS_PER_QUERY = 100;

  private final Run run;
  private final HiveTable hiveTable;
  private final SourceSettings source;
  private final Optional<Landing> landing;
  private final Progress progress;
  private final AdoptedVersion versions;

  Adopt(RunContext context) {
    Workspace workspace = context.workspace();
    this.run = context.run();
    this.hiveTable = context.table();
    this.progress = workspace.progress();
    this.versions =
        new AdoptedVersion(run, workspace.settings().source(), context.files(), context.reader());
    this.source = workspace.settings().source();
    this.landing = workspace.scanLandingIfSet(run.ledger()).map(Landing::requireWhole);
  }

  public static RunSpec spec(boolean takeOver) {
    RunSpec spec = RunSpec.changingTable("adopt");
    return takeOver
        ? spec.claiming(HiveTable.ClaimPolicy.TAKE_OVER).finishingItself(Entry.ImportIntent.KIND)
        : spec.claiming(HiveTable.ClaimPolicy.REBUILD);
  }

  /** Adopts the table's periods. In a take-over, Hive also wins where it contradicts the ledger. */
  public static void perform(RunContext context, boolean takeOver) {
    Run run = context.run();
    Workspace workspace = context.workspace();
    PeriodReplacer replacer = context.replacer();
    HiveTable hiveTable = context.table();
    if (!hiveTable.exists() && run.ledger().binding().isEmpty()) {
      throw new Failure(
          ErrorCode.CONFIG,
          "Hive has no table "
              + workspace.settings().name()
              + " to adopt. To create it: restate load");
    }
    Adopt adopt = new Adopt(context);
    TableRowCounts found = hiveTable.countRows(Optional.empty());
    Set<ProcessTime> inHive = adopt.periodsOf(found);
    boolean reconciling = takeOver && Reconciliation.isNeeded(run.ledger(), hiveTable);
    hiveTable
        .lostPosition()
        .filter(any -> reconciling)
        .ifPresent(position -> run.numberAfter(position.run()));
    adopt.claim();
    hiveTable.description().ifPresent(adopt::takeCutoff);
    if (run.ledger().maintenance().unfinished(Entry.ImportIntent.class).isPresent()) {
      run.report()
          .warn("An interrupted copy is given up, so its last periods may be short of rows.");
      run.record(new Entry.Finished(Entry.ImportIntent.KIND));
    }
    if (reconciling) {
      new Reconciliation(context, adopt, found, adopt.landing).perform(inHive);
      run.sendPosition();
      replacer.finishInterrupted();
    } else {
      boolean recovering = !run.ledger().unfinished().isEmpty();
      replacer.finishInterrupted();
      adopt.adoptByCounts(
          inHive, recovering ? hiveTable.countRows(Optional.empty()) : found, takeOver);
    }
    adopt.warnOfLostRows(inHive);
  }

  private void adoptByCounts(Set<ProcessTime> inHive, TableRowCounts rowCounts, boolean takeOver) {
    List<ProcessTime> candidates =
        inHive.stream()
            .filter(period -> run.ledger().period(period).unfinished().isEmpty())
            .filter(
                period ->
                    takeOver
                        || run.ledger().period(period).current().isEmpty()
                        || hasFoundFiles(period))
            .toList();
    for (List<ProcessTime> some : Lists.partition(candidates, PERIODS_PER_QUERY)) {
      List<String> names = some.stream().map(ProcessTime::digits).toList();
      progress.step(Progress.Step.COUNT, Progress.span(names));
      record(changes(some, rowCounts.count(names), rowCounts.sql(names)));
    }
    if (hiveTable.lostPosition().isPresent()) {
      run.sendPosition();
    }
  }

  /**
   * Adopts the table's retention cut-off, so that rows which an earlier ledger expired do not come
   * back from files that are still in landing.
   */
  void takeCutoff(TableDescription table) {
    RetentionCutoffs cutoffs =
        run.ledger()
            .cutoffs()
            .raisedTo(
                new RetentionCutoffs(
                    Layout.grainOf(table).flatMap(table::cutoff).orElse(null), null, null));
    if (!cutoffs.equals(run.ledger().cutoffs())) {

      run.record(new Entry.ExpiryIntent(run.allocateStamp(), cutoffs));
    }
  }

  void claim() {
    if (!hiveTable.claimStatements().isEmpty()) {
      run.report()
          .note(
              "The table "
                  + (run.report().isDryRun() ? "would name" : "now names")
                  + " this ledger as its owner.");
    }
    hiveTable.createDatabaseAndClaim(run);
  }

  /** Returns true if a period was adopted with only some of its files, and landing now has more. */
  private boolean hasFoundFiles(ProcessTime period) {
    Set<String> present =
        landing.stream()
            .flatMap(folder -> folder.files(period).stream())
            .map(LandingFile::name)
            .collect(toSet());
    return run.ledger()
        .period(period)
        .current()
        .filter(version -> !version.canBeRebuilt() && present.size() > version.files().size())
        .filter(version -> version.files().stream().allMatch(file -> present.contains(file.name())))
        .isPresent();
  }

  Set<ProcessTime> periodsOf(TableRowCounts rowCounts) {
    Set<ProcessTime> periods = new TreeSet<>();
    Set<String> strange = new TreeSet<>();
    for (Partition partition : rowCounts.partitions()) {
      try {
        periods.add(source.period().period(partition.period()));
      } catch (IllegalArgumentException e) {
        strange.add(partition.period());
      }
    }
    if (periods.isEmpty() && !strange.isEmpty()) {
      throw new Failure(
          ErrorCode.CONFIG,
          "The table's process times ("
              + Wording.some(strange)
              + ") are not periods of "
              + source.period()
              + ". Set source.period to match them.");
    }
    if (!strange.isEmpty()) {
      run.report()
          .warn(
              "Not periods of "
                  + source.period()
                  + ", so not adopted: "
                  + Wording.some(strange)
                  + ".");
    }
    return periods;
  }

  /** Returns the changes that record these periods from their counts, and reports any refusals. */
  List<PeriodChange> changes(
      List<ProcessTime> periods, SortedMap<Partition, Long> counts, TableSql table) {
    Map<String, List<String>> newest =
        hiveTable.queries().newestEvents(table, periods.stream().map(ProcessTime::digits).toList());
    RetentionCutoffs cutoffs = run.ledger().cutoffs();
    List<PeriodChange> changes = new ArrayList<>();
    for (ProcessTime period : periods) {
      PeriodHistory history = run.ledger().period(period);
      try {
        SortedMap<EventHour, Long> hours = hours(period, counts);
        hours.keySet().removeIf(hour -> !cutoffs.keeps(hour));
        if (!hours.isEmpty()
            && (hasFoundFiles(period)
                || !history.current().map(cutoffs::kept).equals(Optional.of(hours)))) {
          changes.add(
              versions.change(
                  landing, period, hours, newest.getOrDefault(period.digits(), List.of())));
        }
      } catch (Refusal refusal) {
        run.report().refused(period.digits(), run.ledger().rows(period), refusal);
      }
    }
    return changes;
  }

  /** Returns a change that records only the period's counts, whatever files landing has. */
  PeriodChange changeWithoutFiles(
      ProcessTime period, SortedMap<Partition, Long> counts, TableSql table) {
    List<String> name = List.of(period.digits());
    return versions.change(
        Optional.empty(),
        period,
        hours(period, counts),
        hiveTable.queries().newestEvents(table, name).getOrDefault(period.digits(), List.of()));
  }

  void record(List<PeriodChange> changes) {
    if (!changes.isEmpty()) {
      Map<PeriodChange, Long> before =
          Maps.toMap(changes, change -> run.ledger().rows(change.period()));
      run.record(new Entry.Adoption(run.allocateStamp(), changes));
      before.forEach(
          (change, rows) ->
              run.report().adopted(change.version(), run.ledger().rows(change.period()), rows));
    }
  }

  private static SortedMap<EventHour, Long> hours(ProcessTime period, Map<Partition, Long> counts) {
    SortedMap<EventHour, Long> hours = new TreeMap<>();
    Maps.filterKeys(counts, partition -> partition.period().equals(period.digits()))
        .forEach(
            (partition, rows) ->
                hours.put(
                    partition
                        .hour()
                        .orElseThrow(
                            () ->
                                new Refusal(
                                    "The keys of partition "
                                        + Wording.quoted(partition.toString())
                                        + " are no zero-padded event hour.\nReload the period from its"
                                        + " files: restate reprocess --process-time "
                                        + period)),
                    rows));
    return hours;
  }

  /**
   * Warns of landing files whose period has no rows. The source table may have withdrawn them on
   * purpose, which only its own ledger knows.
   */
  void warnOfFilesWithoutRows(TableName source) {
    NavigableSet<ProcessTime> recorded = run.ledger().periods(Optional.empty());
    List<ProcessTime> without =
        landing.stream()
            .flatMap(folder -> folder.periods().stream())
            .filter(period -> !recorded.contains(period) && recorded.higher(period) != null)
            .toList();
    if (!without.isEmpty()) {
      run.report()
          .warn(
              "Landing has files of "
                  + Wording.some(without)
                  + ", of which "
                  + source
                  + " has no rows. The next load takes them. If they were withdrawn on purpose, remove or skip them first.");
    }
  }

  private void warnOfLostRows(Set<ProcessTime> inHive) {
    Set<String> recovered =
        run.report().summary().periods().stream().map(PeriodResult::processTime).collect(toSet());
    List<ProcessTime> lost =
        run.ledger().summaries().stream()
            .filter(period -> period.rows() > 0)
            .map(PeriodSummary::processTime)
            .filter(p -> !inHive.contains(p) && !recovered.contains(p.digits()))
            .toList();
    if (!lost.isEmpty()) {
      run.report()
          .warn(
              "In the ledger and not in Hive: "
                  + Wording.some(lost)
                  + ". Reload them from the archive: restate reprocess --process-time "
                  + new PeriodRange(lost.get(0), lost.get(lost.size() - 1)));
    }
  }
}
