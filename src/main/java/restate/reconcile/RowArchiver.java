package restate.reconcile;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Stream;
import restate.archive.PeriodRequest;
import restate.archive.RecoveredRows;
import restate.archive.door.PeriodFiles;
import restate.commit.Run;
import restate.config.ReplaceMode;
import restate.error.Refusal;
import restate.ledger.Entry;
import restate.ledger.FileFingerprint;
import restate.ledger.Ledger;
import restate.ledger.PeriodChange;
import restate.ledger.PeriodHistory;
import restate.ledger.Version;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.read.PeriodReader;
import restate.rows.compare.RowSet;
import restate.table.TableScan;

/** Copies periods out of the table, and finds the files that they may have come from. */
public record RowArchiver(Run run, PeriodFiles files, PeriodReader reader, RecoveredRows recovery) {
  public Ledger ledger() {
    return run.ledger();
  }

  public ArchiveComparison comparison(TableScan rows) {
    return new ArchiveComparison(
        run.table(), rows, run.progress(), files.archive().checksumDelegate());
  }

  /** Returns a scan of the rows in these partitions that have not expired. */
  public TableScan keptRows(Collection<PeriodHour> where) {
    return run.table()
        .newScan()
        .within(where)
        .from(Optional.ofNullable(ledger().cutoffs().table()));
  }

  /** Fetches the period's rows that have not been erased. */
  public PeriodRows fetch(TableScan rows, PeriodId period) {
    RowDump dump = new RowDump(rows, period, ledger().erasures().values());
    return new PeriodRows(this, period, recovery.fetch(rows.shape(), dump), dump.written());
  }

  /**
   * Archives all of the period's rows that have not been erased, and returns a request of this kind
   * that gives them.
   *
   * @param fault the start of the refusal, if the copy does not give exactly those rows
   */
  public PeriodRequest copyWhole(PeriodId period, Version.Kind kind, String fault) {
    TableScan rows = run.table().newScan();
    RowDump dump = new RowDump(rows, period, ledger().erasures().values());
    PeriodRequest.Input copy = recovery.fetch(rows.shape(), dump);
    try {
      if (!comparison(rows)
          .givesTableRowsExcept(PeriodRequest.of(period, kind, List.of(copy)), dump.leftOut())) {
        throw new Refusal(
            fault
                + "\nSupply its files: restate reprocess --process-time "
                + period
                + " --from DIR --missing drop");
      }
      return PeriodRequest.of(
          period,
          kind,
          dump.written() == 0 ? List.of() : List.of(recovery.keepWhole(period, copy)));
    } finally {
      copy.copy().location().deleteQuietly();
    }
  }

  /** Returns every version's files, newest first, with their recorded and today's settings. */
  public Stream<PeriodRequest.Input> archived(PeriodId period) {
    PeriodHistory history = ledger().period(period);
    List<Version> versions =
        Stream.concat(
                history.versions().stream().map(PeriodHistory.Committed::version),
                history.unfinishedVersions())
            .toList();
    Map<List<Object>, PeriodRequest.Input> distinct = new LinkedHashMap<>();
    for (Version version : Lists.reverse(versions)) {
      for (Version.SourceFile file : version.files()) {
        if (!file.name().equals(RecoveredRows.NAME) && files.isAtHand(period, file)) {
          PeriodRequest.Input recorded = files.recorded(version, file);
          for (PeriodRequest.Input input :
              List.of(recorded, recorded.readWith(files.readSpec().get()))) {
            distinct.putIfAbsent(List.of(file.name(), file.sha256(), input.readSpec()), input);
          }
        }
      }
    }
    return distinct.values().stream();
  }

  /** Counts a file's rows that have not expired. A file that cannot be read has none. */
  public long countRows(PeriodId period, PeriodRequest.Input input) {
    AtomicLong count = new AtomicLong();
    try {
      recovery.read(period, input, rows -> count.addAndGet(rows.size()));
      return count.get();
    } catch (Refusal unreadable) {
      return 0;
    }
  }

  /** Returns true if the first file can be read, and has all the rows of the second. */
  public boolean hasAllRows(PeriodId period, PeriodRequest.Input whole, PeriodRequest.Input part) {
    try (RowSet all = recovery.rowsOf(period, whole);
        RowSet some = recovery.rowsOf(period, part)) {
      return all.compare(some).onlyThere().isEmpty();
    } catch (Refusal unreadable) {
      return false;
    }
  }

  /** Reads the request, and returns it as the period's next version, of the kind ADOPT. */
  public Version adopted(PeriodRequest request) {
    int number = ledger().period(request.period()).versions().size() + 1;
    return reader.count(request, number).as(number, Version.Kind.ADOPT);
  }

  /**
   * Archives the period's rows, and returns a version that gives them, for the caller to record.
   * Returns empty if the archive has them all already.
   */
  public Optional<Version> save(TableScan scan, PeriodId period) {
    Optional<Version> current = ledger().period(period).current().filter(this::isArchived);
    try (PeriodRows rows = fetch(scan, period)) {
      rows.explainBy(archived(period));
      if (rows.unexplained() == 0 && current.filter(own -> !mayHaveOtherRows(own)).isPresent()) {
        return Optional.empty();
      }
      return Optional.of(rows.archive())
          .filter(found -> current.filter(found::hasSameContents).isEmpty());
    }
  }

  /** Records the versions that {@link #save} has returned. */
  public void record(List<Version> saved) {
    if (!saved.isEmpty()) {
      List<PeriodChange> changes = saved.stream().map(one -> change(one, List.of())).toList();
      run.record(new Entry.Adoption(run.stamp(), changes));
    }
  }

  /** Returns the change that records an adopted version. */
  public PeriodChange change(Version adopted, List<FileFingerprint> taken) {
    List<PeriodId> affected =
        new ArrayList<>(reader.deduplicator().affected().mayBeAffectedBy(adopted));
    if (adopted.keepsLast()) {
      // It may have been compared with later periods that are not adopted after all.
      affected.add(adopted.processTime());
    }
    return new PeriodChange(adopted, ReplaceMode.OVERWRITE, taken, List.of()).affecting(affected);
  }

  /** Returns true if the version has files for all its rows, and those are still at hand. */
  public boolean isArchived(Version version) {
    PeriodId period = version.processTime();
    Predicate<Version.SourceFile> exists =
        file ->
            files.archive().find(period, file.sha256()).exists() || files.isAtHand(period, file);
    return version.canBeRebuilt() && version.files().stream().allMatch(exists);
  }

  /** Returns true if the version's files may have been adopted by their counts alone. */
  public static boolean mayHaveOtherRows(Version version) {
    return version.kind() == Version.Kind.ADOPT && version.duplicates() == null;
  }
}
