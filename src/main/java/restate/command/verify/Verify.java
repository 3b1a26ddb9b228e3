package restate.command.verify;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;
import restate.archive.Archive;
import restate.archive.RejectStore;
import restate.archive.privacy.TablePrivacy;
import restate.command.verify.FindingRecorder.Until;
import restate.command.verify.VerifyResult.Check;
import restate.commit.lock.LockHolder;
import restate.commit.lock.TableLock;
import restate.config.TableSettings;
import restate.error.Wording;
import restate.extension.Auditor;
import restate.extension.Purgeable;
import restate.extension.Reporter;
import restate.extension.TableContext;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodHistory;
import restate.ledger.Version;
import restate.model.EventHour;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.model.PeriodRange;
import restate.read.task.TaskChecksums;
import restate.read.task.TaskRunner;
import restate.read.yarn.YarnTaskRunner;
import restate.reconcile.ArchiveComparison;
import restate.reconcile.ExposedPeriods;
import restate.report.Progress;
import restate.storage.Location;
import restate.storage.TableFolders;
import restate.table.EventTable;
import restate.table.RemovalByHand;
import restate.table.TableAccess;
import restate.table.TableRowCounts;

/**
 * Compares the ledger with itself, with the archive and with the table. It repairs nothing, and
 * records what it finds, so that readers wait until that is mended.
 */
public final class Verify {
  private static final int PERIODS_PER_COUNT = 100;
  private static final int PERIODS_SUMMED_AHEAD = 24;

  private final TableSettings settings;
  private final Progress progress;
  private final Ledger ledger;
  private final EventTable table;
  private final Archive archive;
  private final RejectStore rejects;

  private final FindingRecorder findings;
  private int files;

  private Verify(
      TableContext context, Ledger ledger, EventTable table, Archive archive, boolean deep) {
    this.findings = new FindingRecorder(ledger, deep);
    TableFolders folders = context.folders();
    this.settings = folders.settings();
    this.progress = context.progress();
    this.ledger = ledger;
    this.table = table;
    this.archive = archive;
    this.rejects = RejectStore.readOnly(folders.state());
  }

  /** Takes the lock, since a run in progress would show as a difference. */
  public static VerifyResult perform(
      TableContext context, Optional<PeriodRange> range, boolean deep, Duration lockWait) {
    LockHolder holder = LockHolder.here("verify", context.clock().instant());
    try (TableLock lock =
        TableLock.acquire(context.folders().state(), holder, lockWait, context.platform())) {
      // Every ledger entry is read only when the whole table is checked.
      Ledger ledger = range.isEmpty() ? context.ledgers().openWhole() : context.ledgers().open();
      Archive archive = startSumming(context, ledger, range);
      TableAccess access = TableAccess.reading(context.folders(), context.platform(), ledger);
      try (EventTable table = context.catalog().open(access.withoutStartingServer())) {
        Verify verify = new Verify(context, ledger, table, archive, deep);
        if (range.isEmpty()) {
          for (Auditor auditor : context.extensions().in(Auditor.class)) {
            auditor
                .audit(context, ledger, table, deep)
                .forEach(found -> verify.findings.add(auditor.name(), found));
          }
          FormerValuesCheck.find(context, ledger, table, verify.findings::add);
        }
        VerifyResult result = verify.verify(range, deep);
        lock.check();
        if (verify.findings.record(range, holder)) {
          for (Reporter reporter : context.extensions().in(Reporter.class)) {
            reporter.afterVerify(context, ledger);
          }
        }
        return result;
      }
    }
  }

  /** The files of the first periods are summed while the table opens. */
  private static Archive startSumming(
      TableContext context, Ledger ledger, Optional<PeriodRange> range) {
    TableFolders folders = context.folders();
    Optional<TaskRunner> tasks =
        YarnTaskRunner.of(folders, context.platform(), context.progress(), Optional.empty());
    Archive archive = Archive.readOnly(folders.state(), TaskChecksums.of(tasks).orWorkers());
    for (PeriodId period :
        Iterables.limit(ledger.periods(range), tasks.isEmpty() ? PERIODS_SUMMED_AHEAD : 0)) {
      ledger.period(period).current().ifPresent(archive::prefetch);
    }
    return archive;
  }

  private VerifyResult verify(Optional<PeriodRange> range, boolean deep) {
    List<Version> versions = new ArrayList<>();
    Set<String> counted = new TreeSet<>();
    TableRowCounts rowCounts = new TableRowCounts(table.newScan(), ledger, range);
    rowCounts.partitions().stream().map(PeriodHour::period).forEach(counted::add);
    for (Entry.MaintenanceIntent intent : ledger.maintenance().unfinishedWork()) {
      String fault = "an interrupted " + intent.kind() + " is unfinished";
      findings.add("all", Check.UNFINISHED, fault, "restate load");
    }
    for (PeriodId period : ledger.periods(range)) {
      PeriodHistory history = ledger.period(period);
      checkArchive(period, history);
      if (history.unfinished().isEmpty() && !ledger.settings().unchecked().contains(period)) {
        versions.add(history.current().orElseThrow());
        counted.add(period.digits());
      } else {
        findings.add(
            period.digits(), Check.UNFINISHED, "a change to it was interrupted", "restate load");
        counted.remove(period.digits());
      }
    }
    versions.forEach(this::checkRecords);
    checkPrivacy(range);
    Map<String, Version> byPeriod =
        Maps.uniqueIndex(versions, version -> version.processTime().digits());
    Iterables.partition(counted, PERIODS_PER_COUNT)
        .forEach(periods -> checkCounts(rowCounts, periods, byPeriod));
    if (deep) {
      List<Version> whole = versions.stream().filter(Version::canBeRebuilt).toList();
      List<Version> readable =
          whole.stream().filter(version -> !archive.hasExpired(version, ledger.cutoffs())).toList();
      if (readable.size() < whole.size()) {
        findings.note(
            "The files of "
                + Wording.count(whole.size() - readable.size(), "period")
                + " have expired, so only their counts are checked.");
      }
      Iterables.partition(readable, ArchiveComparison.PERIODS_PER_SCAN)
          .forEach(some -> checkRows(rowCounts, some));
    }

    long rows = versions.stream().mapToLong(ledger.cutoffs()::rows).sum();
    long expired = versions.stream().mapToLong(Version::rows).sum() - rows;
    return new VerifyResult(
        deep, versions.size(), rows, expired, files, findings.differences(), findings.notes());
  }

  private void checkPrivacy(Optional<PeriodRange> range) {
    for (PeriodId period :
        new ExposedPeriods(TablePrivacy.of(ledger, settings), ledger, table).find(range)) {
      findings.add(
          period.digits(),
          Check.PRIVACY,
          "its rows or rejects have clear values of a masked or ignored field",
          Purgeable.REMEDY);
    }
  }

  private void checkArchive(PeriodId period, PeriodHistory history) {
    progress.step(Progress.Step.READ, period.digits());
    Set<String> seen = new HashSet<>();
    for (PeriodHistory.Committed committed : Lists.reverse(history.versions())) {
      archive.prefetch(committed.version());
      for (Version.SourceFile file : committed.version().files()) {
        if (!archive.hasExpired(period, file, ledger.cutoffs())
            && seen.add(file.sha256())
            && !archive.holds(period, file.sha256())) {
          Location copy = archive.location(period, file.sha256());
          boolean present = archive.find(period, file.sha256()).exists();
          findings.add(
              period.digits(),
              Check.ARCHIVE,
              "the archived copy of "
                  + Wording.printable(file.name())
                  + " (version "
                  + committed.version().number()
                  + ") is "
                  + (present ? "damaged" : "missing"),
              "copy the original file to "
                  + copy
                  + (ledger.erasures().count() == 0
                      ? ""
                      : ", and then: restate erase --again --reason TEXT"));
          // The table is right, so no hour is held.
          findings.keep(period.digits(), Check.ARCHIVE, List.of(), "", Until.VERIFIED);
        }
      }
    }
    files += seen.size();
  }

  private void checkRecords(Version version) {
    String period = version.processTime().digits();
    if (version.rejects() != null
        && !rejects.haveExpired(version, ledger.cutoffs())
        && !rejects.holds(version.processTime(), version.rejects())) {
      findings.add(
          period,
          Check.RECORDS,
          "the list of its rejects is missing or damaged",
          reprocess(period) + " --max-rejects " + version.rejected());
    }
    if (version.canBeRebuilt()) {
      return;
    }
    if (version.files().isEmpty()) {
      findings.note(
          "Period " + period + " was adopted without its files, so only its counts are checked.");
    } else {
      String fault =
          String.format(
              Locale.ROOT,
              "its files hold %s, against %s and %s",
              Wording.count(version.records(), "record"),
              Wording.count(version.rows(), "row"),
              Wording.count(version.rejected(), "reject"));
      holdUntilReplaced(version, Check.RECORDS, fault);
    }
  }

  private void checkCounts(
      TableRowCounts rowCounts, List<String> periods, Map<String, Version> versions) {
    progress.step(Progress.Step.COUNT, Progress.span(periods));
    SortedMap<PeriodHour, Long> counts = rowCounts.count(periods);
    for (String period : periods) {
      Version version = versions.get(period);
      Map<PeriodHour, Long> found =
          Maps.filterKeys(counts, partition -> partition.period().equals(period));
      Map<PeriodHour, Long> wanted =
          version == null
              ? Map.of()
              : PeriodHour.rows(version.processTime(), ledger.cutoffs().kept(version));
      List<String> unequal = PeriodHour.differences(found, wanted);
      Set<EventHour> hours = new TreeSet<>();
      Sets.symmetricDifference(found.entrySet(), wanted.entrySet())
          .forEach(count -> count.getKey().hour().ifPresent(hours::add));
      if (version == null && !found.isEmpty()) {
        findings.add(
            period,
            Check.COUNT,
            "the table has rows that the ledger does not know",
            "restate adopt");
        findings.keep(period, Check.COUNT, hours, "restate adopt", Until.REPLACED);
      } else if (!unequal.isEmpty()) {
        // Where periods share a partition key, a reprocess reaches only the recorded event hours.
        boolean outOfReach =
            !table.isPartitionedByPeriod()
                && !table.definition().schema().layout().hidesPartitions()
                && !wanted.keySet().containsAll(found.keySet());
        String remedy = remedy(period, hours, outOfReach);
        findings.add(period, Check.COUNT, Wording.some(unequal), remedy);
        findings.keep(
            period, Check.COUNT, hours, remedy, outOfReach ? Until.VERIFIED : Until.REPLACED);
      }
    }
  }

  private String remedy(String period, Set<EventHour> differing, boolean outOfReach) {
    if (!differing.stream().allMatch(ledger.cutoffs()::keeps)) {
      return "restate expire";
    }
    return outOfReach ? RemovalByHand.thenReprocess(table, period) : reprocess(period);
  }

  private void checkRows(TableRowCounts rowCounts, List<Version> versions) {
    List<String> periods = Lists.transform(versions, version -> version.processTime().digits());
    new ArchiveComparison(table, rowCounts.scan(periods), progress, archive.checksumDelegate())
        .differences(versions)
        .forEach(
            (period, fault) ->
                holdUntilReplaced(
                    ledger.period(period).current().orElseThrow(), Check.ROWS, fault));
  }

  /** Reports a difference that a reprocess mends, and that makes readers of the period wait. */
  private void holdUntilReplaced(Version version, Check check, String fault) {
    String period = version.processTime().digits();
    findings.add(period, check, fault, reprocess(period));
    findings.keep(period, check, version.hours().keySet(), reprocess(period), Until.REPLACED);
  }

  private static String reprocess(String period) {
    return "restate reprocess --process-time " + period;
  }
}
