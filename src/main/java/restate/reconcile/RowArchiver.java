package restate.reconcile;

import com.google.common.collect.Lists;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import restate.archive.PeriodRequest;
import restate.archive.RecoveredRows;
import restate.archive.RowFingerprints;
import restate.archive.door.PeriodFiles;
import restate.config.ReplaceMode;
import restate.error.Failure;
import restate.error.Refusal;
import restate.ledger.FileFingerprint;
import restate.ledger.Ledger;
import restate.ledger.PeriodChange;
import restate.ledger.PeriodHistory;
import restate.ledger.Version;
import restate.model.Partition;
import restate.model.PeriodId;
import restate.read.PeriodReader;
import restate.table.EventTable;
import restate.table.TableScan;

/** Copies periods out of the table, and finds the files that they may have come from. */
public record RowArchiver(
    Ledger ledger,
    EventTable table,
    PeriodFiles files,
    PeriodReader reader,
    RecoveredRows recovery) {
  /** Returns the SQL builder for the rows in these partitions that have not expired. */
  public TableScan keptRows(Collection<Partition> where) {
    return table.newScan().within(where).from(Optional.ofNullable(ledger.cutoffs().table()));
  }

  /**
   * Fetches the period's rows that have not been erased. Returns empty if Hive cannot print their
   * values exactly.
   */
  public Optional<PeriodRows> fetch(TableScan sql, PeriodId period) {
    RowDump rows = new RowDump(sql);
    if (!rows.isExact()) {
      return Optional.empty();
    }
    AtomicLong lines = new AtomicLong();
    PeriodRequest.Input dump =
        recovery.fetch(
            sql.shape(), out -> lines.set(rows.write(period, RowDump.notErased(ledger), out)));
    return Optional.of(new PeriodRows(this, period, dump, lines.get()));
  }

  /** Returns every version's files, newest first, with their recorded and today's settings. */
  public Stream<PeriodRequest.Input> archived(PeriodId period) {
    PeriodHistory history = ledger.period(period);
    List<Version> versions =
        Stream.concat(
                history.versions().stream().map(PeriodHistory.Committed::version),
                history.unfinished().stream().map(PeriodChange::version))
            .toList();
    Map<List<Object>, PeriodRequest.Input> distinct = new LinkedHashMap<>();
    for (Version version : Lists.reverse(versions)) {
      for (Version.SourceFile file : version.files()) {
        if (!file.name().equals(RecoveredRows.NAME) && files.isAtHand(period, file)) {
          PeriodRequest.Input recorded = files.recorded(version, file);
          Stream.of(recorded, recorded.readWith(files.readSpec().get()))
              .forEach(
                  input ->
                      distinct.putIfAbsent(
                          List.of(file.name(), file.sha256(), input.readSpec()), input));
        }
      }
    }
    return distinct.values().stream();
  }

  /** Returns the fingerprints of a file's rows, or empty if it cannot be read. */
  public Optional<RowFingerprints> rowsOf(PeriodId period, PeriodRequest.Input input) {
    try {
      return Optional.of(recovery.rowsOf(period, input));
    } catch (Refusal unreadable) {
      return Optional.empty();
    }
  }

  /** Reads the request, and returns it as the period's next version, of the kind ADOPT. */
  public Version adopted(PeriodRequest request) {
    int number = ledger.period(request.period()).versions().size() + 1;
    return reader.count(request, number).as(number, Version.Kind.ADOPT);
  }

  /**
   * Archives the period's rows, and returns a version that gives them, for the caller to record.
   * Returns empty if the archive has them all already.
   *
   * @throws Refusal if they cannot be copied exactly
   */
  public Optional<Version> save(TableScan sql, PeriodId period) {
    PeriodRows rows = fetch(sql, period).orElseThrow(() -> cannotBeCopied(period));
    rows.explainBy(archived(period));
    Optional<Version> current = ledger.period(period).current().filter(this::isArchived);
    if (rows.unexplained() == 0 && current.filter(own -> !mayHaveOtherRows(own)).isPresent()) {
      rows.discard();
      return Optional.empty();
    }
    return Optional.of(rows.archive())
        .filter(found -> current.filter(found::hasSameContents).isEmpty());
  }

  /** Returns the change that records an adopted version. */
  public PeriodChange change(Version adopted, List<FileFingerprint> taken) {
    return new PeriodChange(adopted, ReplaceMode.OVERWRITE, taken, List.of())
        .affecting(reader.deduplicator().affectedBy(adopted));
  }

  /** Returns true if the version has files for all its rows, and those are still at hand. */
  public boolean isArchived(Version version) {
    PeriodId period = version.processTime();
    return version.canBeRebuilt()
        && version.files().stream()
            .allMatch(
                file ->
                    files.archive().find(period, file.sha256()).exists()
                        || files.isAtHand(period, file));
  }

  /** Returns true if the version's files may have been adopted by their counts alone. */
  public static boolean mayHaveOtherRows(Version version) {
    return version.kind() == Version.Kind.ADOPT && version.duplicates() == null;
  }

  /** Returns the refusal of a period whose rows must not be replaced unseen. */
  public Refusal cannotBeRead(PeriodId period, Failure cause) {
    return notReplaced(
        period,
        "Its rows in the table cannot be read, and may include some that no archived file gives. "
            + cause.getMessage()
            + "\nIf that has passed, run the command again. If a data file is damaged, save the others");
  }

  private Refusal cannotBeCopied(PeriodId period) {
    return notReplaced(
        period,
        "It has rows that no archived file gives, and Hive cannot print a binary value inside another type, so no rollback could bring them back.\nSave them");
  }

  private Refusal notReplaced(PeriodId period, String advice) {
    String name = table.definition().settings().name().toString();
    String chosen = "process_time = '" + period + "'";
    return new Refusal(
        advice
            + " yourself, and take them out: restate query \""
            + (table.newScan().isPartitionedByPeriod()
                ? "ALTER TABLE " + name + " DROP PARTITION (" + chosen + ")"
                : "DELETE FROM " + name + " WHERE " + chosen)
            + "\"\nThen put all its files in landing: restate reprocess --process-time "
            + period);
  }
}
