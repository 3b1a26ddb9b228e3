package restate.commit.replace;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import restate.archive.PeriodRequest;
import restate.commit.Run;
import restate.commit.Transaction;
import restate.error.Refusal;
import restate.ledger.Entry;
import restate.ledger.PeriodChange;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.report.Progress;
import restate.table.TableChange;

/**
 * One attempt at replacing a batch of periods. It stages the rows, checks staging, claims the
 * table, records the intent, publishes, proves the result and commits.
 */
final class ReplaceTransaction implements AutoCloseable {
  private final Run run;

  private final Function<Transaction, PeriodBatch> batches;

  private @Nullable Transaction transaction;
  private @Nullable PeriodBatch batch;
  private boolean intentRecorded;

  ReplaceTransaction(Run run, Function<Transaction, PeriodBatch> batches) {
    this.run = run;
    this.batches = batches;
  }

  /** Stages a period. Fencing waits for the first call, so an idle run needs no connection. */
  void fenceAndStage(PeriodRequest request, Consumer<Version> approval) {
    if (batch == null) {
      transaction = run.fenceAndBegin();
      batch = batches.apply(transaction);
    }
    batch.stage(request, approval);
  }

  boolean isFull() {
    return batch != null && batch.isFull();
  }

  Map<PeriodId, Refusal> refuseUnknownRows() {
    return batch == null ? Map.of() : batch.refuseUnknownRows();
  }

  List<PeriodBatch.Staged> staged() {
    return batch == null ? List.of() : batch.periods();
  }

  List<PeriodId> periods() {
    return staged().stream().map(staged -> staged.change().period()).toList();
  }

  /** Returns whether the intent is in the ledger, so that the table may have changed. */
  boolean hasRecordedIntent() {
    return intentRecorded;
  }

  void commit() {
    Transaction attempt = requireNonNull(transaction);
    PeriodBatch rows = requireNonNull(batch);
    String subject = Progress.span(periods().stream().map(PeriodId::digits).toList());
    List<PeriodChange> changes = staged().stream().map(PeriodBatch.Staged::change).toList();

    run.step(Progress.Step.CHECK, subject);
    TableChange change = rows.toChange();
    run.step(Progress.Step.CLAIM, subject);
    run.checkLock();
    run.table().definition().claim();
    attempt.publish(
        subject,
        () -> {
          rows.recordSavedRows();
          run.record(new Entry.Intent(run.stamp(), attempt.id(), changes));
          intentRecorded = true;
        },
        change);
    run.step(Progress.Step.COMMIT, subject);
    run.record(new Entry.Commit(attempt.id(), run.platform().clock().instant()));
  }

  @Override
  public void close() {
    if (transaction != null) {
      transaction.close();
    }
    if (batch != null) {
      batch.close();
    }
  }
}
