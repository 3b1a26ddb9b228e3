package restate.commit;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import restate.error.Refusal;
import restate.input.archive.PeriodRequest;
import restate.ledger.Entry;
import restate.ledger.PeriodChange;
import restate.ledger.Version;
import restate.model.ProcessTime;
import restate.report.Progress;

/**
 * One attempt at replacing a batch of periods. It stages the rows, checks staging, claims the
 * table, records the intent, publishes, proves the result and commits.
 */
final class ReplaceTransaction implements AutoCloseable {
  private final Run run;
  private final Transactions transactions;
  private final Function<Transaction, PeriodBatch> batches;
  private final Platform platform;
  private @Nullable Transaction transaction;
  private @Nullable PeriodBatch batch;
  private boolean intentRecorded;

  ReplaceTransaction(
      Run run,
      Transactions transactions,
      Function<Transaction, PeriodBatch> batches,
      Platform platform) {
    this.run = run;
    this.transactions = transactions;
    this.batches = batches;
    this.platform = platform;
  }

  /** Stages a period. Fencing waits for the first call, so an idle run needs no connection. */
  void fenceAndStage(PeriodRequest request, Consumer<Version> approval) {
    if (batch == null) {
      transaction = transactions.fenceAndBegin();
      batch = batches.apply(transaction);
    }
    batch.stage(request, approval);
  }

  boolean isFull() {
    return batch != null && (batch.isFull() || batch.size() >= platform.periodsPerBatch());
  }

  Map<ProcessTime, Refusal> refuseUnknownRows() {
    return batch == null ? Map.of() : batch.refuseUnknownRows();
  }

  List<PeriodBatch.Staged> staged() {
    return batch == null ? List.of() : batch.periods();
  }

  List<ProcessTime> periods() {
    return staged().stream().map(staged -> staged.change().period()).toList();
  }

  /** Returns whether the intent is in the ledger, so that the table may have changed. */
  boolean hasRecordedIntent() {
    return intentRecorded;
  }

  void commit() {
    Transaction attempt = requireNonNull(transaction);
    PeriodBatch rows = requireNonNull(batch);
    String subject = Progress.span(periods().stream().map(ProcessTime::digits).toList());
    List<PeriodChange> changes = staged().stream().map(PeriodBatch.Staged::change).toList();

    attempt.step(Progress.Step.CHECK, subject);
    rows.checkStaging();

    attempt.step(Progress.Step.CLAIM, subject);
    run.checkLock();
    List<String> statements = rows.claimTableAndPlan();

    Map<String, Long> written =
        attempt.publish(
            subject,
            () -> {
              run.record(new Entry.Intent(run.allocateStamp(), attempt.id(), changes));
              intentRecorded = true;
            },
            statements);
    rows.prove(written);

    attempt.step(Progress.Step.COMMIT, subject);
    run.record(new Entry.Commit(attempt.id(), platform.clock().instant()));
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
