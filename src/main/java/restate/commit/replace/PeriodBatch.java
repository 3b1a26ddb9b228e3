package restate.commit.replace;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;
import restate.archive.PeriodRequest;
import restate.archive.RecoveredRows;
import restate.archive.door.PeriodFiles;
import restate.commit.Run;
import restate.error.Refusal;
import restate.ledger.PeriodChange;
import restate.ledger.Version;
import restate.model.EventHour;
import restate.model.Partition;
import restate.model.PeriodId;
import restate.read.PeriodReader;
import restate.reconcile.RowArchiver;
import restate.report.PeriodResult;
import restate.table.Attempt;
import restate.table.PeriodReplacement;
import restate.table.Replacement;
import restate.table.TableChange;

/** The new rows of some periods, on their way into the table. The methods are called in order. */
final class PeriodBatch implements AutoCloseable {
  // A batch shares one change of the table, which costs seconds, and holds the lock meanwhile.
  private static final int MOST_PARTITIONS = 1_000;
  private static final long MOST_BYTES = 4L << 30;

  private final Run run;
  private final PeriodFiles files;
  private final PeriodReader reader;
  private final RecoveredRows recoveredRows;
  private final Replacement change;
  private final ExistingPartitions existing;
  private final OutgoingRows outgoing;
  private final List<PeriodReplacement> replacements = new ArrayList<>();
  private final Map<PeriodId, PeriodRequest> requests = new HashMap<>();

  /** A staged period, with the result that it will have once it is committed. */
  record Staged(PeriodChange change, PeriodResult result, List<EventHour> changedHours) {}

  PeriodBatch(Attempt attempt, RowArchiver archiver) {
    this.run = archiver.run();
    this.files = archiver.files();
    this.reader = archiver.reader();
    this.recoveredRows = archiver.recovery();
    this.change = run.table().newReplacement(attempt, files.rejects()::forEach);
    this.existing =
        new ExistingPartitions(run.ledger(), run.table(), files.settings().source().nameZone());
    this.outgoing = new OutgoingRows(archiver);
  }

  /** Returns whether the batch has reached its limit of periods, partitions or bytes. */
  boolean isFull() {
    List<Version> versions = replacements.stream().map(PeriodReplacement::version).toList();
    return versions.size() >= run.platform().periodsPerBatch()
        || versions.stream().mapToInt(version -> version.hours().size()).sum() >= MOST_PARTITIONS
        || versions.stream()
                .flatMap(version -> version.files().stream())
                .mapToLong(Version.SourceFile::size)
                .sum()
            >= MOST_BYTES;
  }

  /** Reads a whole period, checks its rejects and stages its rows, or throws a {@link Refusal}. */
  void stage(PeriodRequest given, Consumer<Version> approval) {
    PeriodRequest request =
        recoveredRows.withoutRedelivered(files.admit(outgoing.keepingAdoptedRows(given)));
    ExistingPartitions.Held held = existing.of(request);
    Version version =
        reader.read(
            request,
            run.ledger().period(request.period()).versions().size() + 1,
            change.files(),
            approval);
    PeriodChange next =
        new PeriodChange(version, request.replace(), request.taken(), request.forgotten());
    replacements.add(
        PeriodReplacement.of(next, held.partitions(), held.rows(), run.ledger())
            .affecting(reader.deduplicator().affectedBy(version)));
    requests.put(request.period(), request);
    reader.deduplicator().noteStaged(request, version);
  }

  /**
   * Takes out the periods that would replace rows which cannot be kept. This needs queries, so it
   * is done once for the whole batch.
   */
  Map<PeriodId, Refusal> refuseUnknownRows() {
    Map<PeriodId, Refusal> refused = new TreeMap<>();
    revise(
        existing.unrecorded(replacements),
        (staged, rows) -> {
          ExistingPartitions.checkMayReplace(request(staged), rows);
          return staged.replacing(rows);
        },
        refused);
    run.unlessDryRun(() -> revise(findDoubtful(refused), outgoing::save, refused));
    // The others may have been compared with a period that is now left out.
    replacements.replaceAll(
        one ->
            refused.isEmpty() || one.version().duplicates() == null
                ? one
                : one.affecting(
                    Stream.concat(one.change().affects().stream(), Stream.of(one.period()))
                        .toList()));
    return refused;
  }

  List<Staged> periods() {
    return replacements.stream()
        .map(
            one ->
                new Staged(
                    one.change(),
                    one.result(
                        Maps.transformValues(
                            Maps.uniqueIndex(request(one).inputs(), PeriodRequest.Input::name),
                            PeriodRequest.Input::origin)),
                    one.changedHours()))
        .toList();
  }

  /** Hands the periods to the table, and returns the change that replaces them. */
  TableChange toChange() {
    change.replace(replacements);
    return change;
  }

  /** Records the outgoing rows that were archived. The intent that replaces them must follow. */
  void recordSavedRows() {
    outgoing.recordSaved();
  }

  @Override
  public void close() {
    reader.deduplicator().forgetStaged();
    change.close();
  }

  private SortedMap<Partition, Long> findDoubtful(Map<PeriodId, Refusal> refused) {
    Set<Partition> near = existing.likely(replacements);
    return outgoing.findDoubtful(
        replacements.stream().filter(one -> outgoing.replacesRows(one, request(one))).toList(),
        near,
        some -> change.untouched(some, near),
        (one, refusal) -> {
          replacements.remove(one);
          refused.put(one.period(), refusal);
        });
  }

  /** Revises each period that has some of these rows, or takes it out if that refuses it. */
  private void revise(
      SortedMap<Partition, Long> found,
      BiFunction<PeriodReplacement, SortedMap<Partition, Long>, PeriodReplacement> revision,
      Map<PeriodId, Refusal> refused) {
    for (PeriodReplacement staged : List.copyOf(replacements)) {
      PeriodId period = staged.period();
      SortedMap<Partition, Long> rows =
          new TreeMap<>(Maps.filterKeys(found, key -> key.period().equals(period.digits())));
      try {
        if (!rows.isEmpty()) {
          replacements.set(replacements.indexOf(staged), revision.apply(staged, rows));
        }
      } catch (Refusal refusal) {
        replacements.remove(staged);
        refused.put(period, refusal);
      }
    }
  }

  private PeriodRequest request(PeriodReplacement staged) {
    return requireNonNull(requests.get(staged.period()));
  }
}
