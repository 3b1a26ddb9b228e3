package restate.command.adopt;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import restate.archive.PeriodRequest;
import restate.archive.landing.FileStates;
import restate.archive.landing.Landing;
import restate.archive.landing.LandingFile;
import restate.commit.Run;
import restate.error.Refusal;
import restate.error.Wording;
import restate.extension.RunContext;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodChange;
import restate.ledger.PeriodHistory;
import restate.ledger.Version;
import restate.model.EventHour;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.reconcile.ArchiveComparison;
import restate.reconcile.RowArchiver;
import restate.report.Progress;
import restate.storage.Checksum;
import restate.table.TableScan;

/**
 * Brings the ledger up to date with the table. Counts cannot show a correction of values, so a file
 * is recorded as loaded only after a comparison row by row. No row of the table changes.
 */
final class Reconciliation {
  private final Run run;
  private final Ledger ledger;

  private final RowArchiver archiver;
  private final CountedVersions counted;
  private final Optional<Landing> landing;
  private final Optional<Instant> lastChange;
  private final boolean archivesAllRows;
  private final Map<PeriodId, Entry.Refused> doubtedBefore;

  /** The refused periods, each with the reason. */
  private final Map<PeriodId, Refusal> refused = new TreeMap<>();

  /**
   * Lists the landing folder.
   *
   * @param lastChange when another ledger last changed the rows, if that is known
   * @param archivesAllRows whether a period that has no file at all is copied into the archive too
   */
  Reconciliation(RunContext context, Optional<Instant> lastChange, boolean archivesAllRows) {
    this.run = context.run();
    this.ledger = run.ledger();

    this.archiver = context.rowArchiver();
    this.counted = new CountedVersions(ledger, run.table(), run.settings().source());
    this.landing =
        run.folders()
            .landing()
            .map(folder -> context.tableContext().landing().awaitAndScan(ledger).requireWhole());
    this.lastChange = lastChange;
    this.archivesAllRows = archivesAllRows;
    this.doubtedBefore =
        ledger.refusals().stream()
            .filter(refusal -> !refusal.doubted().isEmpty())
            .collect(toMap(Entry.Refused::processTime, refusal -> refusal));
  }

  List<String> landingFileNames() {
    return landing.stream()
        .flatMap(folder -> folder.periods().stream())
        .flatMap(period -> landed(period).stream())
        .map(LandingFile::name)
        .toList();
  }

  /** Returns true if the ledger lacks the period, or has only its counts and landing has files. */
  boolean lacksFiles(PeriodId period) {
    return ledger
        .period(period)
        .current()
        .map(version -> !version.canBeRebuilt() && !landed(period).isEmpty())
        .orElse(true);
  }

  /** Gives a new version to each of these periods whose rows are not those of its current one. */
  void perform(
      Collection<PeriodId> periods, Function<List<String>, SortedMap<PeriodHour, Long>> countRows) {
    Set<PeriodId> rowless = Sets.difference(perhapsSuperseded(), Set.copyOf(periods));
    SortedSet<PeriodId> all = new TreeSet<>(rowless);
    all.addAll(periods);
    Function<PeriodId, Optional<PeriodRequest>> upcoming =
        later ->
            all.contains(later)
                ? new PeriodReconciliation(archiver, later, landed(later)).allLandingFiles()
                : Optional.empty();
    for (List<PeriodId> some : Iterables.partition(all, ArchiveComparison.PERIODS_PER_SCAN)) {
      List<String> names = some.stream().map(PeriodId::digits).toList();
      run.progress().step(Progress.Step.COUNT, Progress.span(names));
      SortedMap<PeriodHour, Long> counts = countRows.apply(names);
      Map<PeriodId, SortedMap<EventHour, Long>> hours = new TreeMap<>();
      some.forEach(
          period -> unlessRefused(period, () -> hours.put(period, counted.hours(period, counts))));
      TableScan scan = archiver.keptRows(counts.keySet());
      ArchiveComparison comparison = archiver.comparison(scan);
      hours.keySet().retainAll(Sets.union(differing(hours, comparison), rowless));
      reconcile(hours, scan, comparison, upcoming, rowless);
      archiver.reader().deduplicator().forgetStaged();
    }
  }

  /**
   * Refuses the periods with a file that was in landing when the table last changed, and that the
   * table lacks. Only the lost ledger knew whether it was kept out on purpose. The files of every
   * refused period are recorded as doubted, so that no load takes them.
   *
   * @return false if this or anything before it has refused a period
   */
  boolean refuseFilesThatWereLeftOut() {
    FileStates states = new FileStates(ledger);
    for (PeriodId period :
        Sets.union(landing.map(Landing::periods).orElse(Set.of()), doubtedBefore.keySet())) {
      List<LandingFile> doubted =
          run.report().hasProblem(period) ? waiting(states, period) : refuseLeftOut(states, period);
      if (refused.containsKey(period) && !doubted.isEmpty()) {
        run.record(
            new Entry.Refused(
                period,
                states.digest(landed(period)),
                refused.get(period).getMessage(),
                Lists.transform(doubted, file -> Checksum.of(file.name())),
                null));
      } else if (doubtedBefore.containsKey(period) && ledger.refusal(period).isPresent()) {
        run.record(new Entry.Lifted(period));
      }
    }
    return refused.isEmpty();
  }

  /**
   * Refuses the period if any of its files may have been left out on purpose, and returns those.
   */
  private List<LandingFile> refuseLeftOut(FileStates states, PeriodId period) {
    boolean unknown = lastChange.isPresent() && ledger.refusal(period).isEmpty();
    Entry.Refused before = doubtedBefore.get(period);
    List<LandingFile> leftOut = new ArrayList<>();
    unlessRefused(
        period,
        () -> {
          for (LandingFile file : landed(period)) {
            boolean doubted =
                (unknown && mayBeInTable(file)) || (before != null && before.doubts(file.name()));
            if (doubted
                && states.of(period, file) == FileStates.State.NEW
                && addsRows(period, file)) {
              leftOut.add(file);
            }
          }
          if (!leftOut.isEmpty()) {
            String name = leftOut.get(0).name();
            throw new Refusal(
                Wording.printable(name)
                    + " was in landing when the table last changed, and the table does not have its rows.\nIf it was rolled back, withdrawn or skipped: restate skip "
                    + Wording.shellWord(name)
                    + " --reason TEXT\nIf it is still to be loaded, move it out of landing until adopt is done.");
          }
        });
    return leftOut;
  }

  private List<LandingFile> waiting(FileStates states, PeriodId period) {
    return landed(period).stream()
        .filter(file -> mayBeInTable(file) && !states.of(period, file).isSettled())
        .toList();
  }

  void record(List<PeriodChange> changes) {
    if (!changes.isEmpty()) {
      Map<PeriodChange, Long> before = Maps.toMap(changes, change -> ledger.rows(change.period()));
      run.record(new Entry.Adoption(run.stamp(), changes));
      before.forEach(
          (change, rows) ->
              run.report().adopted(change.version(), ledger.rows(change.period()), rows));
    }
  }

  /** Records these periods by their counts alone. */
  void recordCounts(Map<PeriodId, SortedMap<EventHour, Long>> hours, TableScan rows) {
    record(
        counted.of(hours, rows).stream()
            .map(version -> archiver.change(version, List.of()))
            .toList());
  }

  private Set<PeriodId> differing(
      Map<PeriodId, SortedMap<EventHour, Long>> hours, ArchiveComparison comparison) {
    Set<PeriodId> differing = new TreeSet<>();
    List<Version> sameCounts = new ArrayList<>();
    hours.forEach(
        (period, found) -> {
          Optional<Version> current = ledger.period(period).current();
          if (!ledger.period(period).unfinished().isEmpty()
              || !found.equals(current.map(ledger.cutoffs()::kept).orElseGet(TreeMap::new))
              || (!found.isEmpty() && lacksFiles(period))) {
            differing.add(period);
          } else if (!found.isEmpty()) {
            current
                .filter(Version::canBeRebuilt)
                .filter(own -> ledger.cutoffs().keepsFilesOf(period) || archiver.isArchived(own))
                .ifPresent(sameCounts::add);
          }
        });
    differing.addAll(comparison.differences(sameCounts).keySet());
    return differing;
  }

  /**
   * With {@code keep: last}, a loaded period may have no rows, and yet supersede those of others.
   */
  private Set<PeriodId> perhapsSuperseded() {
    return landing.filter(any -> run.settings().shaping().keepsLast()).stream()
        .flatMap(folder -> folder.periods().stream())
        .filter(
            period -> ledger.isOwn(period.digits()) && ledger.period(period).current().isEmpty())
        .filter(period -> ledger.period(period).unfinished().isEmpty())
        .filter(period -> landed(period).stream().allMatch(this::mayBeInTable))
        .collect(toSet());
  }

  /** One scan confirms the usual case for many periods, so few need to be copied out. */
  private void reconcile(
      Map<PeriodId, SortedMap<EventHour, Long>> hours,
      TableScan scan,
      ArchiveComparison comparison,
      Function<PeriodId, Optional<PeriodRequest>> upcoming,
      Set<PeriodId> rowless) {
    Map<PeriodId, PeriodReconciliation> periods = new TreeMap<>();
    for (PeriodId period : hours.keySet()) {
      unlessRefused(
          period,
          () -> periods.put(period, new PeriodReconciliation(archiver, period, landed(period))));
    }
    Set<PeriodId> withoutFiles =
        Set.copyOf(Maps.filterValues(periods, one -> !archivesAllRows && !one.hasFiles()).keySet());
    recordNewCounts(Maps.filterKeys(hours, withoutFiles::contains), scan);
    periods.keySet().removeAll(withoutFiles);
    List<PeriodRequest> likely =
        periods.values().stream().flatMap(one -> one.allLandingFiles().stream()).toList();
    Set<PeriodId> confirmed =
        likely.stream().map(PeriodRequest::period).collect(toCollection(TreeSet::new));
    confirmed.removeAll(comparison.differing(likely, upcoming));
    periods.keySet().removeAll(Sets.difference(rowless, confirmed));
    for (PeriodReconciliation one : periods.values()) {
      PeriodId period = one.period();
      SortedMap<EventHour, Long> counts = requireNonNull(hours.get(period));
      Optional<PeriodReconciliation> exact =
          Optional.of(one).filter(any -> confirmed.contains(period));
      unlessRefused(
          period,
          () -> settle(one, exact.map(it -> it.takeAllLandingFiles(upcoming)), counts, scan));
    }
  }

  /** Records the files that give the period's rows, or else only its counts. */
  private void settle(
      PeriodReconciliation one,
      Optional<PeriodChange> fromLanding,
      SortedMap<EventHour, Long> hours,
      TableScan scan) {
    Predicate<PeriodChange> fits = some -> ledger.cutoffs().kept(some.version()).equals(hours);
    PeriodChange change =
        fromLanding.filter(fits).orElseGet(() -> one.explain(scan, this::mayBeInTable));
    if (!fits.test(change)) {
      recordNewCounts(Map.of(one.period(), hours), scan);
    } else if (!isRecorded(one.period(), change.version()::hasSameContents)) {
      one.report(change.version(), run.report());
      record(List.of(change));
    }
  }

  private void recordNewCounts(Map<PeriodId, SortedMap<EventHour, Long>> hours, TableScan scan) {
    recordCounts(
        Maps.filterEntries(hours, one -> !hasOnlyCounts(one.getKey(), one.getValue())), scan);
  }

  private boolean hasOnlyCounts(PeriodId period, SortedMap<EventHour, Long> hours) {
    return isRecorded(period, old -> old.files().isEmpty() && old.hours().equals(hours));
  }

  private boolean isRecorded(PeriodId period, Predicate<Version> isSame) {
    PeriodHistory history = ledger.period(period);
    return history.unfinished().isEmpty() && history.current().filter(isSame).isPresent();
  }

  /** A file with no rows, or with those of a loaded file, is left to the next load. */
  private boolean addsRows(PeriodId period, LandingFile file) {
    PeriodRequest.Input input = archiver.files().unarchived(file);
    return archiver.countRows(period, input) > 0
        && archiver
            .archived(period)
            .filter(other -> isRecorded(period, now -> now.file(other.name()).isPresent()))
            .noneMatch(other -> archiver.hasAllRows(period, other, input));
  }

  private boolean mayBeInTable(LandingFile file) {
    return lastChange
        .map(time -> !Instant.ofEpochMilli(file.listed().modified()).isAfter(time))
        .orElse(true);
  }

  private List<LandingFile> landed(PeriodId period) {
    return landing.map(folder -> folder.files(period)).orElse(List.of());
  }

  /** Does the work, and reports a refusal of the period in place of throwing it. */
  void unlessRefused(PeriodId period, Runnable work) {
    try {
      work.run();
    } catch (Refusal refusal) {
      refused.put(period, refusal);
      run.report().refused(period.digits(), ledger.rows(period), refusal);
    }
  }
}
