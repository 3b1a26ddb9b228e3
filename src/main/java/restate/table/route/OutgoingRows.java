package restate.table.route;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.partitioningBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import restate.commit.Run;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.input.archive.PeriodRequest;
import restate.input.archive.RecoveredRows;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.Partition;
import restate.model.ProcessTime;
import restate.table.ArchiveComparison;
import restate.table.HiveTable;
import restate.table.PeriodReplacement;
import restate.table.RowArchiver;
import restate.table.TableSql;
import restate.table.Workspace;

/**
 * Copies the rows that no archived file gives into the archive before they are replaced. They
 * become an adopted version, which {@code rollback} can restore.
 */
final class OutgoingRows {
  /** Up to this size, comparing a batch row by row costs little more than counting it. */
  private static final long MOST_ROWS_ALWAYS_COMPARED = 200_000;

  private final Run run;
  private final Ledger ledger;
  private final Workspace workspace;
  private final HiveTable table;
  private final RowArchiver source;
  private final Map<ProcessTime, Version> saved = new TreeMap<>();
  private final Set<ProcessTime> checked = new TreeSet<>();

  OutgoingRows(Run run, Workspace workspace, RowArchiver source) {
    this.run = run;
    this.ledger = run.ledger();
    this.workspace = workspace;
    this.table = source.table();
    this.source = source;
  }

  /** Returns a request that keeps the adopted rows which the files of a growing period lack. */
  PeriodRequest keepingAdoptedRows(PeriodRequest request) {
    ProcessTime period = request.period();
    Version adopted = request.basis();
    if (!request.kind().isAddition()
        || adopted == null
        || !RowArchiver.mayHaveOtherRows(adopted)
        || !isAtRest(period)
        || !ledger.period(period).current().equals(Optional.of(adopted))) {
      return request;
    }
    checked.add(period);
    TableSql rows = source.keptRows(keptPartitions(period).keySet());
    Optional<Version> whole =
        source.isArchived(adopted) && withOtherRows(Set.of(period), rows).isEmpty()
            ? Optional.empty()
            : source.save(rows, period);
    if (whole.isEmpty()) {
      return request;
    }
    record(List.of(whole.get()));
    List<PeriodRequest.Input> inputs = new ArrayList<>(request.inputs());
    inputs.removeIf(input -> input.replayed() != null);
    source.files().recorded(whole.get()).stream()
        .filter(old -> inputs.stream().noneMatch(input -> input.name().equals(old.name())))
        .toList()
        .forEach(inputs::add);
    return new PeriodRequest(
        period,
        request.kind(),
        null,
        request.replace(),
        inputs,
        whole.get(),
        request.taken(),
        request.forgotten(),
        request.rowCheck());
  }

  /**
   * Returns the counts of those periods that may have rows which the archive lacks.
   *
   * @param near where an acid table is searched for rows of these periods
   */
  SortedMap<Partition, Long> findDoubtful(
      List<PeriodReplacement> replacements, Set<Partition> near, Supplier<FooterProof> footers) {
    Map<Boolean, List<PeriodReplacement>> archived =
        replacements.stream()
            .filter(this::replacesRows)
            .collect(
                partitioningBy(
                    one -> current(one.request().period()).filter(source::isArchived).isPresent()));
    TableSql rows = source.keptRows(near);
    Set<ProcessTime> doubtful = new TreeSet<>();
    requireNonNull(archived.get(false)).forEach(one -> doubtful.add(one.request().period()));
    try {
      doubtful.addAll(changedByOthers(requireNonNull(archived.get(true)), rows, footers));
    } catch (Failure e) {
      if (e.code() != ErrorCode.HIVE_FAILED) {
        throw e;
      }
      // A reprocess is how a damaged data file is mended, so such a file must not prevent one.
      run.report().warn("Hive cannot read the rows that are being replaced. " + e.getMessage());
    }
    return count(doubtful, rows);
  }

  /** Archives the rows that need it, and returns the replacement that follows their version. */
  PeriodReplacement save(PeriodReplacement staged, SortedMap<Partition, Long> rows) {
    ProcessTime period = staged.request().period();
    // A run that has lost its lock would take its successor's rows for unknown ones.
    run.checkLock();
    Optional<Version> version = source.save(source.keptRows(rows.keySet()), period);
    version.ifPresent(found -> saved.put(period, found));
    return version.map(staged::following).orElse(staged).replacing(rows);
  }

  /** Records the saved versions. The intent that replaces them must follow. */
  void recordSaved() {
    record(List.copyOf(saved.values()));
    for (Version version : saved.values()) {
      version
          .file(RecoveredRows.NAME)
          .ifPresent(
              file ->
                  run.report()
                      .warn(
                          "Period "
                              + version.processTime()
                              + " had "
                              + Wording.count(file.records(), "row")
                              + " that no file gives, now in the archive. To bring them back: restate rollback --process-time "
                              + version.processTime()
                              + " --to-version "
                              + version.number()));
    }
  }

  private void record(List<Version> versions) {
    if (!versions.isEmpty()) {
      run.record(
          new Entry.Adoption(
              run.allocateStamp(),
              versions.stream().map(version -> source.change(version, List.of())).toList()));
    }
  }

  /**
   * Returns the periods that have rows which their files do not give. The table's data files
   * usually show that there are none. Where they cannot, a large batch is only counted.
   */
  private Set<ProcessTime> changedByOthers(
      List<PeriodReplacement> replaced, TableSql rows, Supplier<FooterProof> footers) {
    if (replaced.isEmpty()) {
      return Set.of();
    }
    Optional<Set<ProcessTime>> untouched = footers.get().untouched(replaced, ledger);
    boolean small =
        replaced.stream().mapToLong(one -> ledger.rows(one.request().period())).sum()
            <= MOST_ROWS_ALWAYS_COMPARED;
    Set<ProcessTime> compared = new TreeSet<>();
    Set<ProcessTime> counted = new TreeSet<>();
    for (PeriodReplacement one : replaced) {
      ProcessTime period = one.request().period();
      // After an erasure, or a change in the window, the files are meant to give other rows.
      boolean comparable =
          one.request().kind() != Version.Kind.ERASURE
              && ledger.maintenance().unfinished(Entry.ErasureIntent.class).isEmpty()
              && !ledger.settings().unchecked().contains(period);
      if (comparable && current(period).filter(RowArchiver::mayHaveOtherRows).isPresent()) {
        compared.add(period);
      } else if (untouched.filter(periods -> periods.contains(period)).isEmpty()) {
        (comparable && (small || untouched.isPresent()) ? compared : counted).add(period);
      }
    }
    Set<ProcessTime> changed = new TreeSet<>(withOtherRows(compared, rows));
    count(counted, rows)
        .forEach(
            (partition, count) -> {
              ProcessTime period = new ProcessTime(partition.period());
              if (count > keptPartitions(period).getOrDefault(partition, 0L)) {
                changed.add(period);
              }
            });
    return changed;
  }

  /** A cleaning that has no basis was itself copied from the table. */
  private boolean replacesRows(PeriodReplacement one) {
    PeriodRequest request = one.request();
    return isAtRest(request.period())
        && !checked.contains(request.period())
        && !(request.kind().isCleaning() && request.basis() == null)
        && (!one.existing().isEmpty()
            || (!table.layout().isPartitionedByPeriod() && request.kind() != Version.Kind.LOAD));
  }

  /** The rows of a period with an unfinished change were saved before that change began. */
  private boolean isAtRest(ProcessTime period) {
    return table.exists() && ledger.period(period).unfinished().isEmpty();
  }

  private Set<ProcessTime> withOtherRows(Set<ProcessTime> periods, TableSql rows) {
    return periods.isEmpty()
        ? periods
        : new ArchiveComparison(workspace, ledger, table, any -> rows)
            .withOtherRows(periods.stream().flatMap(period -> current(period).stream()).toList());
  }

  private SortedMap<Partition, Long> count(Set<ProcessTime> periods, TableSql rows) {
    SortedMap<Partition, Long> counts = new TreeMap<>();
    if (!periods.isEmpty()) {
      counts.putAll(
          table.queries().count(rows, periods.stream().map(ProcessTime::digits).toList()));
    }
    return counts;
  }

  private SortedMap<Partition, Long> keptPartitions(ProcessTime period) {
    return current(period)
        .map(version -> Partition.rows(period, ledger.cutoffs().kept(version)))
        .orElseGet(TreeMap::new);
  }

  private Optional<Version> current(ProcessTime period) {
    return ledger.period(period).current();
  }
}
