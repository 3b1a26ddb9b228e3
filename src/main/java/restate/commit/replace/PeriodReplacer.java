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

  /** One pass over a list of periods. Refusals are reported to the selector that owns the pass. */
  private final class Pass {
    private final FileSelector owner;
    private final boolean recovering;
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
      ReplaceTransaction transaction = new ReplaceTransaction(archiver);
      boolean connected = true;
      try (transaction) {
        while (connected && !queue.isEmpty() && !transaction.isFull()) {
          connected = stage(queue.remove(), transaction, selector);
        }
        if (connected) {
          commit(transaction);
        }
      } catch (Failure e) {
        if (!affectsOnlyItsPeriods(e, transaction)) {
          throw e;
        }
        if (e.code() == ErrorCode.OUTCOME_UNKNOWN) {
          // The next attempt connects anew, and ends this session before it changes anything.
          run.table().close();
        }
        return retrySingly(transaction.periods(), e);
      }
      if (connected) {
        transaction.changes().forEach(this::tidyUp);
      } else {
        // The staged rows may have been lost with the session, so these periods are queued again.
        Lists.reverse(transaction.periods()).forEach(queue::push);
        run.table().close();
      }
      return true;
    }

    /** Stages one period. Returns false if the connection to Hive was lost in doing so. */
    private boolean stage(PeriodId period, ReplaceTransaction transaction, FileSelector selector) {
      Pause.checkInterrupted();
      try {
        selector
            .selectAndArchive(period)
            .ifPresent(request -> transaction.fenceAndStage(request, selector::approve));
      } catch (Refusal refusal) {
        refuse(period, refusal);
      } catch (Failure e) {
        if (!e.code().affectsOneStep()) {
          throw e;
        }
        Pause.checkInterrupted();
        fail(period, e);
        return e.code() != ErrorCode.OUTCOME_UNKNOWN;
      }
      return true;
    }

    private void commit(ReplaceTransaction transaction) {
      transaction.refuseUnknownRows().forEach(this::refuse);
      if (!transaction.periods().isEmpty()) {
        transaction.commit(recovering);
      }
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

    private void refuse(PeriodId period, Refusal refusal) {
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
