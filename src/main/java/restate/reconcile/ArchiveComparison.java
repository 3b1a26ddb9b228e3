package restate.reconcile;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import restate.archive.PeriodRequest;
import restate.error.Refusal;
import restate.error.Wording;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.RetentionCutoffs;
import restate.ledger.Version;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.model.RowSink;
import restate.read.PeriodReader;
import restate.report.Progress;
import restate.rows.compare.RowChecksums;
import restate.rows.compare.RowFilter;
import restate.rows.compare.RowHasher;
import restate.rows.compare.RowSet;
import restate.storage.ChecksumDelegate;
import restate.table.EventTable;
import restate.table.TableScan;

/**
 * Compares the rows that files give with those in the table. Both sides are read once, side by
 * side, into checksums. Only a period whose checksums differ is read again, to count the rows that
 * differ.
 *
 * @param rows a scan that finds the rows of the periods that are compared
 * @param sums the checksums that this run has already
 */
public record ArchiveComparison(
    EventTable table, TableScan rows, Progress progress, ChecksumDelegate sums) {
  /** The number of periods to read in one scan. */
  public static final int PERIODS_PER_SCAN = 24;

  /** How a period's files and its rows in the table differ, unless the files cannot be read. */
  private record Difference(long onlyInTable, long onlyInFiles, Optional<String> unreadable) {
    static Difference of(long onlyInTable, long onlyInFiles) {
      return new Difference(onlyInTable, onlyInFiles, Optional.empty());
    }

    String describe() {
      return unreadable
          .map(why -> "its files cannot be read again: " + why)
          .orElse(
              Wording.count(onlyInTable, "row")
                  + " only in the table, and "
                  + Wording.number(onlyInFiles)
                  + " only in the files");
    }
  }

  /**
   * A period to compare.
   *
   * @param readSpecs those of its files, in their order
   * @param request is asked once, just before the files are read
   */
  private record Subject(
      PeriodId period, List<ReadSpec> readSpecs, Function<ArchiveReplay, PeriodRequest> request) {
    static Subject of(Version version, Function<ArchiveReplay, PeriodRequest> request) {
      return new Subject(
          version.processTime(), Lists.transform(version.files(), version::readSpecOf), request);
    }

    static Subject of(PeriodRequest given, Function<ArchiveReplay, PeriodRequest> request) {
      return new Subject(
          given.period(), Lists.transform(given.inputs(), PeriodRequest.Input::readSpec), request);
    }
  }

  /** Describes the difference for each version whose files do not give exactly the table's rows. */
  public Map<PeriodId, String> differences(List<Version> versions) {
    return Maps.transformValues(
        compare(
            Lists.transform(
                versions, version -> Subject.of(version, replay -> replay.requestOf(version)))),
        Difference::describe);
  }

  /**
   * Returns the periods that may have rows in the table which their versions' files do not give.
   */
  public Set<PeriodId> withOtherRows(List<Version> versions) {
    Map<PeriodId, Long> erased = new HashMap<>();
    Map<PeriodId, Difference> found =
        compare(
            Lists.transform(
                versions,
                version ->
                    Subject.of(
                        version,
                        replay -> {
                          PeriodRequest request = replay.requestOf(version);
                          erased.put(request.period(), erasedSinceLoad(request));
                          return mayHaveOtherDuplicates(version)
                              ? PeriodRequest.of(
                                  request.period(), Version.Kind.ADOPT, request.inputs())
                              : request;
                        })));
    return Maps.filterEntries(
            found,
            one ->
                one.getValue().unreadable().isPresent()
                    || one.getValue().onlyInTable() > erased.getOrDefault(one.getKey(), 0L))
        .keySet();
  }

  /**
   * Returns the periods whose requests do not give exactly the table's rows.
   *
   * @param upcoming gives the request of a later period whose records may have superseded some
   */
  public Set<PeriodId> differing(
      List<PeriodRequest> requests, Function<PeriodId, Optional<PeriodRequest>> upcoming) {
    return compare(
            Lists.transform(
                requests,
                given ->
                    Subject.of(
                        given,
                        replay -> {
                          replay.reader().deduplicator().lookAhead(given, upcoming);
                          return given;
                        })))
        .keySet();
  }

  /** Returns true if the table has all the request's rows, and none or exactly so many others. */
  public boolean givesTableRowsExcept(PeriodRequest request, long others) {
    return compare(List.of(Subject.of(request, replay -> request))).values().stream()
        .allMatch(Difference.of(others, 0)::equals);
  }

  private Map<PeriodId, Difference> compare(List<Subject> subjects) {
    Map<PeriodId, Difference> differences = new TreeMap<>();
    Map<String, PeriodRequest> read = new TreeMap<>();
    Map<String, RowHasher> hashers =
        subjects.stream().collect(toMap(one -> one.period().digits(), this::hasher));
    RowChecksums<String> inFiles = new RowChecksums<>();
    RowChecksums<String> inTable = new RowChecksums<>();
    try (ArchiveReplay replay = new ArchiveReplay(table, ledger(), rows.shape(), progress, sums)) {
      Function<String, RowHasher> hasher = period -> requireNonNull(hashers.get(period));
      Consumer<Subject> sumFiles =
          one -> {
            String period = one.period().digits();
            progress.step(Progress.Step.READ, period);
            PeriodRequest request = one.request().apply(replay);
            judgeIfNew(request, replay.reader());
            readFiles(request, replay.reader(), hasher.apply(period).into(inFiles.of(period)));
            read.put(period, request);
          };
      rows.readInParallel(
          new TreeSet<>(hashers.keySet()),
          hour -> hasher.apply(hour.period()).into(inTable.of(hour.period())),
          () ->
              subjects.forEach(
                  one -> unlessUnreadable(one.period(), differences, () -> sumFiles.accept(one))));
      for (PeriodRequest unequal :
          Maps.filterKeys(read, inFiles.differingFrom(inTable)::contains).values()) {
        PeriodId period = unequal.period();
        unlessUnreadable(
            period,
            differences,
            () ->
                differences.put(
                    period, count(unequal, replay.reader(), hasher.apply(period.digits()))));
      }
    }
    differences.values().removeIf(Difference.of(0, 0)::equals);
    return differences;
  }

  private static void unlessUnreadable(
      PeriodId period, Map<PeriodId, Difference> differences, Runnable read) {
    try {
      read.run();
    } catch (Refusal refusal) {
      differences.put(period, new Difference(0, 0, Optional.of(refusal.getMessage())));
    }
  }

  /** New files are judged as by a load, and their keys make duplicates of later periods' rows. */
  private static void judgeIfNew(PeriodRequest request, PeriodReader reader) {
    if (!request.isReplay()) {
      reader.deduplicator().noteStaged(request, reader.count(request, 0));
    }
  }

  private void readFiles(PeriodRequest request, PeriodReader reader, RowSink sink) {
    reader.rows(request, RowFilter.from(ledger().cutoffs().table(), sink));
  }

  private RowHasher hasher(Subject subject) {
    return RowHasher.byHour(rows.shape()).narrowedTo(formerTypes(subject.readSpecs()));
  }

  private Difference count(PeriodRequest request, PeriodReader reader, RowHasher hasher) {
    long formerRejects = formerRejects(request, reader);
    try (RowSet inFiles = new RowSet();
        RowSet inTable = new RowSet()) {
      rows.readInParallel(
          List.of(request.period().digits()),
          hour -> hasher.into(inTable),
          () -> readFiles(request, reader, hasher.into(inFiles)));
      RowSet.Difference found = inTable.compare(inFiles);
      return Difference.of(
          found.onlyHere().cardinality(),
          Math.max(found.onlyThere().cardinality() - formerRejects, 0));
    }
  }

  /**
   * Counts the rows that a replay gives for records which were too large for a column's type.
   *
   * @throws Refusal if the files do not give the counts that the ledger has for them
   */
  private long formerRejects(PeriodRequest request, PeriodReader reader) {
    Version basis = request.basis();
    if (basis == null) {
      return 0;
    }
    Version read = reader.count(request, 0);
    RetentionCutoffs cutoffs = ledger().cutoffs();
    return read.rejected() >= basis.rejected()
        ? 0
        : Math.max(cutoffs.rows(read) - cutoffs.rows(basis), 0);
  }

  /**
   * Returns the types that columns had when the files were loaded, where today's type may hold more
   * of a field than the table was given: the digits that a float dropped, or a number's spelling.
   */
  private Map<String, ColumnType> formerTypes(List<ReadSpec> readSpecs) {
    Map<String, ColumnType> present =
        rows.shape().columns().stream().collect(toMap(Column::name, Column::type));
    Map<String, ColumnType> types = new HashMap<>();
    for (ReadSpec readSpec : readSpecs) {
      for (Column column : readSpec.storedColumns()) {
        ColumnType then = column.type();
        ColumnType now = present.getOrDefault(column.name(), then);
        if (then.parts().isEmpty()
            && !then.equals(now)
            && (then.kind() == ColumnType.Kind.FLOAT || !then.widensTo(now))) {
          types.putIfAbsent(column.name(), then);
        }
      }
    }
    return types;
  }

  /** After an erasure, or a change in the window, other rows are duplicates than at the load. */
  private boolean mayHaveOtherDuplicates(Version version) {
    return version.duplicates() != null
        && (ledger().settings().unchecked().contains(version.processTime())
            || !ledger().maintenance().unfinished(Entry.ErasureIntent.class).isEmpty());
  }

  /** Each of these records may still be a row of the table, which is not to be saved. */
  private static long erasedSinceLoad(PeriodRequest replay) {
    return replay.inputs().stream()
        .mapToLong(
            input -> Math.max(input.copy().erased() - requireNonNull(input.replayed()).erased(), 0))
        .sum();
  }

  private Ledger ledger() {
    return table.definition().access().ledger();
  }
}
