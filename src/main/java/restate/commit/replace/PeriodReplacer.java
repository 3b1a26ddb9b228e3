package restate.commit.replace;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.archive.PeriodRequest;
import restate.archive.door.PeriodFiles;
import restate.archive.landing.LandingFile;
import restate.commit.Run;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Pause;
import restate.error.Refusal;
import restate.ledger.Ledger;
import restate.ledger.PeriodChange;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.reconcile.RowArchiver;

/** Replaces periods in batches, so that the failure of one period does not hold up the others. */
public final class PeriodReplacer {
  private static final Logger LOG = LoggerFactory.getLogger(PeriodReplacer.class);

  /** A batch of more than this is committed, rather than staged again for a new column. */
  private static final long MOST_RESTAGED_BYTES = 256L << 20;

  private final Run run;
  private final PeriodFiles files;
  private final RowArchiver archiver;

  public PeriodReplacer(RowArchiver archiver) {
    this.run = archiver.run();
    this.files = archiver.files();
    this.archiver = archiver;
  }

  /**
   * Replaces each period with the files that the selector chooses. Between batches, the lock is
   * yielded to any waiting run. The selector is then refreshed, since what it saw may be stale.
   */
  public void replace(Collection<PeriodId> periods, FileSelector selector) {
    periods.forEach(this::checkIsOwn);
    Pass pass = new Pass(selector, false);
    Deque<PeriodId> queue = new ArrayDeque<>(periods);
    // If Hive fails on every period of a batch, going on would only leave more periods dropped.
    while (!queue.isEmpty() && pass.replaceBatch(queue, selector)) {
      if (!queue.isEmpty() && yieldLock()) {
        selector.refresh();
      }
    }
  }

  /** Fails if the period is before the one from which the table was adopted. */
  public void checkIsOwn(PeriodId period) {
    if (!run.ledger().isOwn(period.digits())) {
      throw new Failure(
          ErrorCode.USAGE,
          "Period "
              + period
              + " is another job's, since the table was adopted from "
              + run.ledger().since().orElseThrow()
              + " on. restate never loads or changes it.\nTo add a file that the other job has missed, load it into a later period: restate load FILE --process-time P");
    }
  }

  /** Finishes every replacement that an interrupted run began. */
  public void finishInterrupted() {
    finishInterrupted(period -> true);
  }

  /**
   * Finishes the interrupted replacements of these periods, from the archive. It never yields the
   * lock, so what the caller saw before the call still holds.
   */
  public void finishInterrupted(Predicate<PeriodId> which) {
    List<PeriodId> periods = run.ledger().unfinished().stream().filter(which).toList();
    new Pass(this::repeatIntent, true).replaceAll(periods);
  }

  /** Replaces periods for maintenance, which any waiting run would have to finish first anyway. */
  public void replaceWithoutYielding(Collection<PeriodId> periods, FileSelector selector) {
    new Pass(selector, false).replaceAll(periods);
  }

  /** The selector for recovery, which repeats exactly the period's last unfinished intent. */
  private Optional<PeriodRequest> repeatIntent(PeriodId period) {
    PeriodChange change = run.ledger().period(period).lastUnfinished().orElse(null);
    if (change == null) {
      return Optional.empty();
    }
    String verb = run.report().isDryRun() ? "Would finish" : "Finishing";
    LOG.info("{} an interrupted change to {}.", verb, period);
    Version version = change.version();
    return Optional.of(
        new PeriodRequest(
            period,
            version.kind(),
            version.restores(),
            change.replace(),
            files.recorded(version),
            version,
            change.taken(),
            change.forgotten()));
  }

  /** Lets a waiting run in, and finishes whatever that run leaves unfinished. */
  private boolean yieldLock() {
    Ledger ledger = run.ledger();
    Map<PeriodId, List<PeriodChange>> before =
        Maps.toMap(ledger.unfinished(), period -> List.copyOf(ledger.period(period).unfinished()));
    if (!run.yieldLock()) {
      return false;
    }
    finishInterrupted(period -> !ledger.period(period).unfinished().equals(before.get(period)));
    return true;
  }

  /** How an attempt at a batch, or at one of its periods, has ended. */
  private enum Outcome {
    DONE,
    /** The period belongs in the next batch. */
    FULL,
    /** The batch is to be staged again. */
    OTHER_COLUMNS,
    DISCONNECTED,
    /** The table failed on every period. */
    FAILED
  }

  /** One pass over a list of periods. Refusals are reported to the selector that owns the pass. */
  private final class Pass {
    private final FileSelector owner;
    private final boolean recovering;
    private final NewColumns columns = new NewColumns(archiver);
    private boolean ledgerChecked;

    Pass(FileSelector owner, boolean recovering) {
      this.owner = owner;
      this.recovering = recovering;
    }

    void replaceAll(Collection<PeriodId> periods) {
      Deque<PeriodId> queue = new ArrayDeque<>(periods);
      while (!queue.isEmpty()) {
        replaceBatch(queue, owner);
      }
    }

    /** Replaces the next batch of the queue. Returns false if Hive failed on all of it. */
    @CanIgnoreReturnValue
    boolean replaceBatch(Deque<PeriodId> queue, FileSelector selector) {
      try {
        Outcome outcome;
        do {
          outcome = tryBatch(queue, selector);
        } while (outcome == Outcome.OTHER_COLUMNS);
        return outcome != Outcome.FAILED;
      } finally {
        columns.reset();
      }
    }

    private Outcome tryBatch(Deque<PeriodId> queue, FileSelector selector) {
      columns.propose();
      ReplaceTransaction transaction = new ReplaceTransaction(archiver);
      EarlySelection selection = new EarlySelection(selector, queue);
      Outcome outcome = Outcome.DONE;
      try (transaction) {
        while (outcome == Outcome.DONE && !queue.isEmpty() && !transaction.isFull()) {
          outcome = stage(queue, transaction, selection);
        }
        if (outcome == Outcome.DONE || outcome == Outcome.FULL) {
          outcome = commit(transaction);
        }
      } catch (Failure e) {
        if (!affectsOnlyItsPeriods(e, transaction)) {
          throw e;
        }
        if (e.code() == ErrorCode.OUTCOME_UNKNOWN) {
          // The next attempt connects anew, and ends this session before it changes anything.
          run.table().close();
        }
        return retrySingly(transaction.periods(), e) ? Outcome.DONE : Outcome.FAILED;
      }
      if (outcome == Outcome.DONE) {
        transaction.changes().forEach(this::tidyUp);
      } else {
        // The staged rows lack a column, or may have been lost with the session.
        Lists.reverse(transaction.periods()).forEach(queue::push);
      }
      if (outcome == Outcome.DISCONNECTED) {
        run.table().close();
      }
      return outcome;
    }

    /** Stages the next period, or puts it back if it needs other columns than the batch has. */
    private Outcome stage(
        Deque<PeriodId> queue, ReplaceTransaction transaction, EarlySelection selection) {
      Pause.checkInterrupted();
      PeriodId period = queue.remove();
      try {
        try {
          selection
              .inTurn(period)
              .ifPresent(
                  request ->
                      columns.watch(request, () -> transaction.fenceAndStage(request, selection)));
        } catch (NewColumns.SurveyDue due) {
          boolean restages = transaction.bytes() <= MOST_RESTAGED_BYTES;
          if (restages) {
            columns.survey(due);
          }
          queue.push(period);
          return restages ? Outcome.OTHER_COLUMNS : Outcome.FULL;
        }
      } catch (Refusal refusal) {
        refuse(period, refusal);
        if (columns.keepOnly(other -> !other.equals(period))) {
          return Outcome.OTHER_COLUMNS;
        }
      } catch (Failure e) {
        if (!e.code().affectsOneStep()) {
          throw e;
        }
        Pause.checkInterrupted();
        fail(period, e);
        return e.code() == ErrorCode.OUTCOME_UNKNOWN ? Outcome.DISCONNECTED : Outcome.DONE;
      }
      return Outcome.DONE;
    }

    private Outcome commit(ReplaceTransaction transaction) {
      transaction.refuseUnknownRows().forEach(this::refuse);
      if (columns.keepOnly(transaction.periods()::contains) && !transaction.periods().isEmpty()) {
        return Outcome.OTHER_COLUMNS;
      }
      try {
        if (!transaction.periods().isEmpty()) {
          transaction.commit(recovering);
        }
      } finally {
        columns.report();
      }
      return Outcome.DONE;
    }

    private void tidyUp(PeriodChange committed) {
      files.rejects().deleteRefused(committed.period());
      try {
        run.unlessDryRun(() -> files.deleteFromLanding(committed.period(), committed.taken()));
      } catch (Failure e) {
        // The rows are committed, and the next load tries again to remove the file.
        run.report().stopped(e);
      }
    }

    /**
     * Returns whether other periods may go on after this failure. A recovery that always times out
     * must not hold them up.
     */
    private boolean affectsOnlyItsPeriods(Failure failure, ReplaceTransaction transaction) {
      boolean definite =
          failure.code().isTableFault() || failure.code() == ErrorCode.COUNT_MISMATCH;
      return recovering
          ? !transaction.periods().isEmpty()
              && (definite || failure.code() == ErrorCode.OUTCOME_UNKNOWN)
          : transaction.hasRecordedIntent() && definite;
    }

    private boolean retrySingly(List<PeriodId> periods, Failure failure) {
      if (periods.size() == 1) {
        run.report().failed(periods.get(0), failure);
        return false;
      }
      LOG.warn("{}\nTrying the periods one at a time.", failure.getMessage());
      boolean any = false;
      for (PeriodId period : periods) {
        // The intent names the files, which may have left landing by now.
        any |= replaceBatch(new ArrayDeque<>(List.of(period)), PeriodReplacer.this::repeatIntent);
      }
      return any;
    }

    private void refuse(PeriodId period, Refusal cause) {
      Refusal refusal = owner.advise(period, columns.explain(period, cause));
      deleteUnusedCopies(period);
      checkLedgerOnce();
      run.report().refused(period.digits(), run.ledger().rows(period), refusal);
      owner.refused(period, refusal);
    }

    /**
     * Checks the ledger before a refusal is reported. With a ledger restored from a backup, files
     * wrongly look changed or missing, and the refusal's advice would mislead. If Hive cannot be
     * reached, the refusal stands.
     */
    private void checkLedgerOnce() {
      try {
        if (!ledgerChecked) {
          ledgerChecked = true;
          run.table().definition().checkLedger();
        }
      } catch (Failure e) {
        if (!e.code().isTableUnreachable()) {
          throw e;
        }
      }
    }

    /**
     * Reports a failure. An unreadable file is recorded as a refusal, so it holds up readers too.
     */
    private void fail(PeriodId period, Failure failure) {
      deleteUnusedCopies(period);
      run.report().failed(period, failure);
      if (LandingFile.isUnreadable(failure)) {
        owner.refused(period, new Refusal(failure.getMessage()));
      }
    }

    /** The lock is checked first, because a later run could have committed those very copies. */
    private void deleteUnusedCopies(PeriodId period) {
      run.checkLock();
      files.archive().deleteUnused(period, run.ledger().period(period));
    }
  }
}
