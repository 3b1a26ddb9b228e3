package restate.commit.replace;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Function;
import restate.archive.PeriodRequest;
import restate.archive.RecoveredRows;
import restate.commit.Run;
import restate.error.Failure;
import restate.error.Refusal;
import restate.error.Wording;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.reconcile.RowArchiver;
import restate.table.EventTable;
import restate.table.PeriodReplacement;
import restate.table.RemovalByHand;
import restate.table.TableRowCounts;
import restate.table.TableScan;

/**
 * Copies the rows that no archived file gives into the archive before they are replaced. They
 * become an adopted version, which {@code rollback} can restore.
 */
final class OutgoingRows {

  private final Run run;
  private final Ledger ledger;

  private final EventTable table;
  private final RowArchiver source;
  private final Map<PeriodId, Version> saved = new TreeMap<>();
  private final Set<PeriodId> checked = new TreeSet<>();

  OutgoingRows(RowArchiver source) {
    this.run = source.run();
    this.ledger = run.ledger();

    this.table = run.table();
    this.source = source;
  }

  /** Returns a request that keeps the adopted rows which the files of a growing period lack. */
  PeriodRequest keepingAdoptedRows(PeriodRequest request) {
    PeriodId period = request.period();
    Version adopted = request.basis();
    if (!request.kind().isAddition()
        || adopted == null
        || !RowArchiver.mayHaveOtherRows(adopted)
        || !isAtRest(period)
        || !ledger.period(period).current().equals(Optional.of(adopted))) {
      return request;
    }
    checked.add(period);
    TableScan rows = source.keptRows(TableRowCounts.recorded(ledger, period).keySet());
    Optional<Version> whole =
        source.isArchived(adopted) && withOtherRows(List.of(adopted), rows).isEmpty()
            ? Optional.empty()
            : source.save(rows, period);
    if (whole.isEmpty()) {
      return request;
    }
    source.record(List.of(whole.get()));
    List<PeriodRequest.Input> inputs = new ArrayList<>(request.inputs());
    inputs.removeIf(input -> input.replayed() != null);
    Set<String> fresh = inputs.stream().map(PeriodRequest.Input::name).collect(toSet());
    source.files().recorded(whole.get()).stream()
        .filter(old -> !fresh.contains(old.name()))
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
   * @param near where shared partitions are searched for rows of these periods
   * @param refusals takes each period whose rows cannot be read
   */
  SortedMap<PeriodHour, Long> findDoubtful(
      List<PeriodReplacement> replacements,
      Set<PeriodHour> near,
      Function<List<PeriodReplacement>, Set<PeriodId>> proof,
      BiConsumer<PeriodReplacement, Refusal> refusals) {
    try {
      return countDoubtful(replacements, source.keptRows(near), proof);
    } catch (Failure e) {
      if (!e.code().isTableFault()) {
        throw e;
      }
      SortedMap<PeriodHour, Long> found = new TreeMap<>();
      if (replacements.size() == 1) {
        PeriodReplacement one = replacements.get(0);
        refusals.accept(one, cannotBeRead(one.period(), e));
      } else {
        replacements.forEach(
            one -> found.putAll(findDoubtful(List.of(one), near, proof, refusals)));
      }
      return found;
    }
  }

  /** Archives the rows that need it, and returns the replacement that follows their version. */
  PeriodReplacement save(PeriodReplacement staged, SortedMap<PeriodHour, Long> rows) {
    PeriodId period = staged.period();
    // A run that has lost its lock would take its successor's rows for unknown ones.
    run.checkLock();
    Optional<Version> version = source.save(source.keptRows(rows.keySet()), period);
    version.ifPresent(found -> saved.put(period, found));
    return version.map(staged::following).orElse(staged).replacing(rows);
  }

  /** Records the saved versions. The intent that replaces them must follow. */
  void recordSaved() {
    source.record(List.copyOf(saved.values()));
    for (Version version : saved.values()) {
      version.file(RecoveredRows.NAME).ifPresent(file -> warnSaved(version, file.records()));
    }
    saved.clear();
  }

  private void warnSaved(Version version, long rows) {
    run.report()
        .warn(
            "Period "
                + version.processTime()
                + " had "
                + Wording.count(rows, "row")
                + " that no file gives, now in the archive. To bring them back: restate rollback --process-time "
                + version.processTime()
                + " --to-version "
                + version.number());
  }

  /** A period is compared with its files, unless the table can show that nothing has touched it. */
  private SortedMap<PeriodHour, Long> countDoubtful(
      List<PeriodReplacement> replacements,
      TableScan rows,
      Function<List<PeriodReplacement>, Set<PeriodId>> proof) {
    Set<PeriodId> doubtful = new TreeSet<>();
    Map<PeriodId, Version> compared = new TreeMap<>();
    List<PeriodReplacement> provable = new ArrayList<>();
    for (PeriodReplacement one : replacements) {
      Version current = ledger.period(one.period()).current().orElse(null);
      if (current == null || !source.isArchived(current)) {
        doubtful.add(one.period());
        continue;
      }
      compared.put(one.period(), current);
      if (!RowArchiver.mayHaveOtherRows(current)) {
        provable.add(one);
      }
    }
    if (!provable.isEmpty()) {
      compared.keySet().removeAll(proof.apply(provable));
    }
    doubtful.addAll(withOtherRows(List.copyOf(compared.values()), rows));
    return rows.count(doubtful.stream().map(PeriodId::digits).toList());
  }

  /** A cleaning that has no basis was itself copied from the table. */
  boolean replacesRows(PeriodReplacement one, PeriodRequest request) {
    return !one.appends()
        && isAtRest(request.period())
        && !checked.contains(request.period())
        && !(request.kind().isCleaning() && request.basis() == null)
        && (table.isPartitionedByPeriod()
            ? !one.partitions().isEmpty()
            : !one.possible().isEmpty() || request.kind() != Version.Kind.LOAD);
  }

  /** The rows of a period with an unfinished change were saved before that change began. */
  private boolean isAtRest(PeriodId period) {
    return table.exists() && ledger.period(period).unfinished().isEmpty();
  }

  private Set<PeriodId> withOtherRows(List<Version> versions, TableScan rows) {
    return versions.isEmpty() ? Set.of() : source.comparison(rows).withOtherRows(versions);
  }

  private Refusal cannotBeRead(PeriodId period, Failure cause) {

    return new Refusal(
        "Its rows in the table cannot be read, and may include some that no archived file gives. "
            + cause.getMessage()
            + "\nIf that has passed, run the command again. If a data file is damaged, save the others yourself, put all its files in landing, and: "
            + RemovalByHand.thenReprocess(table, period.digits()));
  }
}
