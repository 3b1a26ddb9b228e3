package restate.table.route;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import restate.commit.Run;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Refusal;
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
   * @param refusals takes each period whose rows Hive cannot read
   */
  SortedMap<Partition, Long> findDoubtful(
      List<PeriodReplacement> replacements,
      Set<Partition> near,
      UntouchedProof proof,
      BiConsumer<PeriodReplacement, Refusal> refusals) {
    try {
      return countDoubtful(replacements, source.keptRows(near), proof);
    } catch (Failure e) {
      if (e.code() != ErrorCode.HIVE_FAILED) {
        throw e;
      }
      SortedMap<Partition, Long> found = new TreeMap<>();
      if (replacements.size() == 1) {
        PeriodReplacement one = replacements.get(0);
        refusals.accept(one, source.cannotBeRead(one.request().period(), e));
      } else {
        replacements.forEach(
            one -> found.putAll(findDoubtful(List.of(one), near, proof, refusals)));
      }
      return found;
    }
  }

  private SortedMap<Partition, Long> countDoubtful(
      List<PeriodReplacement> replacements, TableSql rows, UntouchedProof proof) {
    Set<ProcessTime> doubtful = new TreeSet<>();
    List<PeriodReplacement> archived = new ArrayList<>();
    for (PeriodReplacement one : Iterables.filter(replacements, this::replacesRows)) {
      if (current(one.request().period()).filter(source::isArchived).isPresent()) {
        archived.add(one);
      } else {
        doubtful.add(one.request().period());
      }
    }
    doubtful.addAll(changedByOthers(archived, rows, proof));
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

  /** Returns the periods that have rows which their files do not give. */
  private Set<ProcessTime> changedByOthers(
      List<PeriodReplacement> replaced, TableSql rows, UntouchedProof proof) {
    if (replaced.isEmpty()) {
      return Set.of();
    }
    Set<ProcessTime> untouched = proof.untouched(replaced, rows);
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
      } else if (!untouched.contains(period)) {
        (comparable ? compared : counted).add(period);
      }
    }
    Set<ProcessTime> changed = new TreeSet<>(withOtherRows(compared, rows));
    Map<Partition, Long> counts = count(counted, rows);
    replaced.stream()
        .filter(one -> one.isExceededBy(counts))
        .forEach(one -> changed.add(one.request().period()));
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
