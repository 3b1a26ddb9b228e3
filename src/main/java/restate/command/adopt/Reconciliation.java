package restate.command.adopt;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import restate.commit.Run;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Refusal;
import restate.error.Wording;
import restate.extension.Extensions;
import restate.extension.RunContext;
import restate.hive.TableDescription;
import restate.input.archive.PeriodFiles;
import restate.input.archive.RecoveredRows;
import restate.input.landing.FileStates;
import restate.input.landing.Landing;
import restate.input.landing.LandingFile;
import restate.ledger.Ledger;
import restate.ledger.LedgerPosition;
import restate.ledger.PeriodChange;
import restate.ledger.PeriodHistory;
import restate.ledger.Version;
import restate.model.Partition;
import restate.model.ProcessTime;
import restate.report.Progress;
import restate.stage.PeriodReader;
import restate.table.ArchiveComparison;
import restate.table.HiveTable;
import restate.table.TableRowCounts;

/**
 * A take-over by a ledger that has missed some of the table's changes, as a restored backup has.
 * Counts cannot show a correction of values, so every period is compared row by row. Each that
 * differs gets a version that gives exactly the table's rows, and no row changes.
 */
final class Reconciliation {
  private final Run run;
  private final Ledger ledger;
  private final PeriodFiles files;
  private final PeriodReader reader;
  private final RecoveredRows recoveredRows;
  private final Progress progress;
  private final Extensions extensions;
  private final Adopt adopt;
  private final TableRowCounts rowCounts;
  private final Optional<Landing> landing;
  private final Optional<LedgerPosition> lost;
  private final ArchiveComparison comparison;

  Reconciliation(
      RunContext context, Adopt adopt, TableRowCounts rowCounts, Optional<Landing> landing) {
    this.run = context.run();
    this.files = context.files();
    this.reader = context.reader();
    this.recoveredRows = context.recoveredRows();
    this.progress = context.workspace().progress();
    this.extensions = context.extensions();
    this.ledger = run.ledger();
    this.adopt = adopt;
    this.rowCounts = rowCounts;
    this.landing = landing;
    this.lost = context.table().lostPosition();
    this.comparison =
        new ArchiveComparison(context.workspace(), ledger, context.table(), rowCounts);
  }

  /** Returns true if another ledger, or a newer copy of this one, may have changed the table. */
  static boolean isNeeded(Ledger ledger, HiveTable table) {
    return ledger.binding().isPresent()
        && table.description().flatMap(TableDescription::owner).isPresent()
        && (!table.hasPosition() || table.lostPosition().isPresent() || ledger.isLegacy());
  }

  void perform(Set<ProcessTime> inHive) {
    List<String> landed =
        landing.stream()
            .flatMap(
                folder ->
                    folder.periods().stream().flatMap(period -> folder.files(period).stream()))
            .map(LandingFile::name)
            .toList();
    extensions.all().forEach(extension -> extension.checkTakeOver(ledger, landed));
    Set<ProcessTime> periods = new TreeSet<>(inHive);
    // Unless the table is known to be ahead of the ledger, an interrupted change is assumed to be
    // the latest one, and is left for recovery to finish.
    if (lost.isPresent()) {
      periods.addAll(ledger.periods(Optional.empty()));
    } else {
      ledger.unfinished().forEach(periods::remove);
    }
    for (List<ProcessTime> some :
        Iterables.partition(periods, ArchiveComparison.PERIODS_PER_QUERY)) {
      List<String> names = some.stream().map(ProcessTime::digits).toList();
      progress.step(Progress.Step.COUNT, Progress.span(names));
      SortedMap<Partition, Long> counts = rowCounts.count(names);
      for (ProcessTime period : differing(some, counts)) {
        try {
          adopt.record(
              new PeriodReconciliation(
                      run,
                      files,
                      reader,
                      recoveredRows,
                      period,
                      landing,
                      lost.map(LedgerPosition::at))
                  .change(comparison)
                  .map(List::of)
                  .orElseGet(() -> withoutFiles(period, counts)));
        } catch (Refusal refusal) {
          run.report().refused(period.digits(), ledger.rows(period), refusal);
        }
      }
    }
    if (periods.stream().anyMatch(run.report()::hasProblem)) {
      throw new Failure(
          ErrorCode.INPUT_REFUSED,
          "The ledger cannot change the table until it agrees with every period. Mend that, then: restate adopt --take-over");
    }
    landing.ifPresent(this::warnOfWaitingFiles);
  }

  /** Warns of new landing files. Only the lost ledger knew if they were kept out on purpose. */
  private void warnOfWaitingFiles(Landing folder) {
    FileStates states = new FileStates(ledger);
    List<String> waiting =
        folder.periods().stream()
            .flatMap(
                period ->
                    folder.files(period).stream()
                        .filter(file -> states.of(period, file) == FileStates.State.NEW))
            .map(LandingFile::name)
            .toList();
    if (!waiting.isEmpty()) {
      run.report()
          .warn(
              "Not in the table, so the next load adds them: "
                  + Wording.some(waiting)
                  + ". First skip any that was rolled back, withdrawn or skipped since the backup. See them all: restate status --all");
    }
  }

  private SortedSet<ProcessTime> differing(
      List<ProcessTime> periods, SortedMap<Partition, Long> counts) {
    SortedSet<ProcessTime> differing = new TreeSet<>();
    List<Version> sameCounts = new ArrayList<>();
    for (ProcessTime period : periods) {
      PeriodHistory history = ledger.period(period);
      Optional<Version> current = history.current();
      Map<Partition, Long> recorded =
          current
              .map(version -> Partition.rows(period, ledger.cutoffs().kept(version)))
              .orElseGet(TreeMap::new);
      if (!history.unfinished().isEmpty()
          || !recorded.equals(
              Maps.filterKeys(counts, partition -> partition.period().equals(period.digits())))) {
        differing.add(period);
      } else {
        current
            .filter(version -> !recorded.isEmpty() && version.canBeRebuilt())
            .filter(
                version ->
                    ledger.cutoffs().keepsFilesOf(period)
                        || version.files().stream().allMatch(file -> files.isAtHand(period, file)))
            .ifPresent(sameCounts::add);
      }
    }
    differing.addAll(comparison.differences(sameCounts).keySet());
    return differing;
  }

  /** Records only the counts. Such a version cannot be rebuilt, so no straggler replaces it. */
  private List<PeriodChange> withoutFiles(ProcessTime period, SortedMap<Partition, Long> counts) {
    run.report()
        .warn(
            "The rows of "
                + period
                + " cannot be copied into the archive exactly. They stay in the table, and the period takes no straggler until it is reprocessed with all its files.");
    return List.of(
        adopt.changeWithoutFiles(period, counts, rowCounts.sql(List.of(period.digits()))));
  }
}
