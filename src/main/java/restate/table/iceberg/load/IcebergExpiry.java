package restate.table.iceberg.load;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;
import restate.config.IcebergSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.Ledger;
import restate.ledger.LedgerPosition;
import restate.ledger.RetentionCutoffs;
import restate.model.EventHour;
import restate.model.PeriodId;
import restate.model.RowShape;
import restate.model.TableName;
import restate.table.Attempt;
import restate.table.Expiry;
import restate.table.StoredTable;
import restate.table.TableChange;
import restate.table.iceberg.commit.Committer;
import restate.table.iceberg.commit.ExpiredFiles;
import restate.table.iceberg.commit.SnapshotRetention;
import restate.table.iceberg.commit.TableAttempt;
import restate.table.iceberg.core.IcebergTable;
import restate.table.iceberg.scan.SnapshotReader;
import restate.table.iceberg.schema.IcebergDescription;

/**
 * Removes what has expired from an Iceberg table and from its rejects, in one commit each: the rows
 * before the cut-off, and the snapshots older than {@code iceberg.keep}. Another job's rows stay.
 */
public final class IcebergExpiry implements TableChange {
  private static final Pattern PERIOD = Pattern.compile("[0-9]{8,12}");

  private final IcebergTable table;
  private final Committer committer;
  private final Attempt attempt;
  private final SnapshotRetention retention;
  private final List<Part> parts = new ArrayList<>();

  /**
   * What is to be done to one table.
   *
   * @param partitions how many lose rows
   */
  private record Part(
      TableName name,
      RowShape shape,
      DeleteCondition rows,
      int partitions,
      int snapshots,
      boolean commits) {}

  private IcebergExpiry(IcebergTable table, Attempt attempt) {
    this.table = table;
    this.committer = table.committer();
    this.attempt = attempt;
    Instant now = table.access().platform().clock().instant();
    this.retention =
        SnapshotRetention.since(now.minus(IcebergSettings.of(table.settings()).keep()));
  }

  public static Expiry plan(IcebergTable table, Attempt attempt, RetentionCutoffs cutoffs) {
    return new IcebergExpiry(table, attempt).plan(cutoffs);
  }

  @Override
  public void publish(Optional<LedgerPosition> position, Steps steps) {
    for (int done = 0; done < parts.size(); done++) {
      Part part = parts.get(done);
      Optional<LedgerPosition> stored = position.filter(any -> part.name().equals(table.name()));
      steps.next(done, parts.size());
      if (table.access().report().isDryRun()) {
        announce(part);
      } else if (part.commits() || stored.isPresent()) {
        commit(part, stored);
      }
    }
    table.access().unlessDryRun(this::deleteFiles);
  }

  private Expiry plan(RetentionCutoffs cutoffs) {
    IcebergDescription stored =
        table.stored().filter(found -> found.owner().isPresent()).orElse(null);
    if (stored == null) {
      return new Expiry(this, true, 0, 0, 0);
    }
    Optional<EventHour> cutoff = Optional.ofNullable(cutoffs.table());
    boolean isNew = cutoff.isPresent() && !cutoff.equals(stored.cutoff());
    DeleteCondition rows = cutoff.map(this::rowsBefore).orElse(DeleteCondition.NO_ROWS);
    int partitions = add(table.name(), table.storedShape(), rows, isNew).partitions();
    int rejectPeriods =
        new IcebergRejects(table)
            .existing()
            .map(
                name ->
                    add(name, IcebergRejects.SHAPE, rejectsBefore(cutoffs.rejects()), false)
                        .partitions())
            .orElse(0);
    return new Expiry(
        this,
        parts.stream().noneMatch(Part::commits) && !new ExpiredFiles(committer).areWaiting(),
        partitions,
        rejectPeriods,
        parts.stream().mapToInt(Part::snapshots).sum());
  }

  private Part add(TableName name, RowShape shape, DeleteCondition rows, boolean hasNewCutoff) {
    BaseTable current = committer.session().require(name);
    SnapshotReader reader = new SnapshotReader(current, shape);
    long partitions =
        rows.candidates().apply(reader).stream()
            .filter(task -> rows.shareOf(reader, task) != DeleteCondition.Share.NONE)
            .map(task -> task.spec().partitionToPath(task.partition()))
            .distinct()
            .count();
    boolean commits = hasNewCutoff || partitions > 0 || retention.count(current, false) > 0;
    int snapshots = commits ? retention.count(current, true) : 0;
    Part part = new Part(name, shape, rows, (int) partitions, snapshots, commits);
    parts.add(part);
    return part;
  }

  private DeleteCondition rowsBefore(EventHour cutoff) {
    Ledger ledger = table.access().ledger();
    String first = ledger.since().map(PeriodId::digits).orElse("0");
    return new DeleteCondition(
        reader ->
            reader.files(
                Expressions.and(
                    reader.filters().before(cutoff.start()),
                    Expressions.greaterThanOrEqual(reader.filters().periodColumn(), first))),
        period -> PERIOD.matcher(period).matches() && ledger.isOwn(period),
        Optional.of(cutoff));
  }

  private static DeleteCondition rejectsBefore(@Nullable PeriodId first) {
    return first == null
        ? DeleteCondition.NO_ROWS
        : new DeleteCondition(
            reader ->
                reader.files(Expressions.lessThan(reader.filters().periodColumn(), first.digits())),
            period -> !period.isEmpty() && period.compareTo(first.digits()) < 0,
            Optional.empty());
  }

  private void announce(Part part) {
    if (part.commits()) {
      committer.announce(
          part.name(),
          "commit one snapshot that removes the expired rows of "
              + Wording.count(part.partitions(), "partition")
              + ", and drop "
              + Wording.count(part.snapshots(), "old snapshot"));
    }
  }

  private void commit(Part part, Optional<LedgerPosition> position) {
    TableAttempt output = TableAttempt.begin(committer, part.name(), attempt);
    CopyOnWriteDelete removal = new CopyOnWriteDelete(part.rows(), part.shape(), output);
    output.commit(
        position,
        part.commits() ? retention : SnapshotRetention.ALL,
        draft -> {
          removal.commit(draft, List.of(), update -> output.named(update, position));
          part.rows()
              .before()
              .ifPresent(
                  cutoff ->
                      draft.updateProperties().set(StoredTable.CUTOFF, cutoff.digits()).commit());
        });
  }

  /** A file that cannot be deleted holds up no load. The next expiry tries it again. */
  private void deleteFiles() {
    try {
      new ExpiredFiles(committer).delete();
    } catch (Failure e) {
      if (e.code() != ErrorCode.STORAGE_FAILED && e.code() != ErrorCode.ICEBERG_FAILED) {
        throw e;
      }
      table.access().report().stopped(e);
    }
  }
}
