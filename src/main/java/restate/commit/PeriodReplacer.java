package restate.commit;

import com.google.common.collect.Lists;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Pause;
import restate.error.Refusal;
import restate.input.archive.RecoveredRows;
import restate.input.landing.LandingFile;
import restate.model.ProcessTime;
import restate.table.PeriodReplacement;
import restate.table.route.RouteBatch;

/** Takes a list of periods through attempts, so that one bad period holds up no other. */
public final class PeriodReplacer {
  private static final Logger LOG = LoggerFactory.getLogger(PeriodReplacer.class);
  private static final Set<ErrorCode> DEFINITE =
      Set.of(ErrorCode.HIVE_FAILED, ErrorCode.COUNT_MISMATCH);

  private final Run run;
  private final FileSelector planner;
  private final boolean recovering;
  private boolean ledgerChecked;

  public PeriodReplacer(Run run, FileSelector planner, boolean recovering) {
    this.run = run;
    this.planner = planner;
    this.recovering = recovering;
  }

  public void replace(Collection<ProcessTime> periods) {
    Deque<ProcessTime> queue = new ArrayDeque<>(periods);
    while (!queue.isEmpty()) {
      // If Hive takes no period of a batch, going on would only leave more of them dropped.
      if (!attempt(queue, planner) && !recovering) {
        return;
      }
      if (!queue.isEmpty() && !recovering && run.yieldLock()) {
        planner.refresh();
      }
    }
  }

  /** Takes one batch off the queue. Answers false if Hive failed on all of it. */
  private boolean attempt(Deque<ProcessTime> queue, FileSelector orders) {
    RouteBatch attempt = new RouteBatch(run);
    try (attempt) {
      while (!queue.isEmpty() && !attempt.isFull()) {
        if (!stage(queue.remove(), attempt, orders)) {
          // What has been staged may have gone with the session.
          Lists.reverse(attempt.replacements())
              .forEach(staged -> queue.push(staged.order().period()));
          attempt.close();
          run.target().close();
          return true;
        }
      }
      attempt.refuseUnknownRows().forEach(this::refuse);
      if (attempt.replacements().isEmpty()) {
        return true;
      }
      attempt.publish();
      attempt.replacements().forEach(done -> run.report().replaced(done, recovering));
    } catch (Failure e) {
      if (!isAboutItsPeriods(e, attempt)) {
        throw e;
      }
      if (e.code() == ErrorCode.OUTCOME_UNKNOWN) {
        // The next attempt connects anew, and ends this session before it changes anything.
        run.target().close();
      }
      return retrySingly(attempt.replacements().stream().map(r -> r.order().period()).toList(), e);
    }
    for (PeriodReplacement done : attempt.replacements()) {
      run.rejects().deleteRefused(done.order().period());
      try {
        run.files().clearLanding(done.order().period(), done.order().taken());
      } catch (Failure e) {
        // The rows are in, and the next load tries again to remove the file.
        run.report().stopped(e);
      }
    }
    return true;
  }

  /** Whether other periods may go on. A recovery that always times out must not hold them up. */
  private boolean isAboutItsPeriods(Failure failure, RouteBatch attempt) {
    boolean definite = DEFINITE.contains(failure.code());
    return recovering
        ? !attempt.replacements().isEmpty()
            && (definite || failure.code() == ErrorCode.OUTCOME_UNKNOWN)
        : attempt.hasBegun() && definite;
  }

  private boolean retrySingly(List<ProcessTime> periods, Failure failure) {
    if (periods.size() == 1) {
      run.report().failed(periods.get(0), failure);
      return false;
    }
    LOG.warn("{}\nTrying the periods one at a time.", failure.getMessage());
    boolean any = false;
    for (ProcessTime period : periods) {
      // From the intent, since its files may have left landing.
      any |= attempt(new ArrayDeque<>(List.of(period)), run::unfinishedOrder);
    }
    return any;
  }

  /** Answers false if the connection to Hive has been lost over this period. */
  private boolean stage(ProcessTime period, RouteBatch attempt, FileSelector orders) {
    Pause.checkInterrupted();
    try {
      orders
          .selectAndArchive(period)
          .map(order -> new RecoveredRows(run).withoutRedelivered(order))
          .ifPresent(order -> attempt.stage(order, orders));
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

  private void refuse(ProcessTime period, Refusal refusal) {
    discardUnused(period);
    checkLedgerOnce();
    run.report().refused(period.digits(), run.ledger().rows(period), refusal);
    planner.refused(period, refusal);
  }

  /**
   * To a restored ledger, files look changed or missing that are not, and the advice of a refusal
   * would mislead. But a refusal stands without Hive.
   */
  private void checkLedgerOnce() {
    try {
      if (!ledgerChecked) {
        ledgerChecked = true;
        run.target().checkLedger();
      }
    } catch (Failure e) {
      if (e.code() != ErrorCode.HIVE_UNREACHABLE) {
        throw e;
      }
    }
  }

  /** A file that cannot be read holds up {@code wait} as a refused one does. */
  private void fail(ProcessTime period, Failure failure) {
    discardUnused(period);
    run.report().failed(period, failure);
    if (LandingFile.isUnreadable(failure)) {
      planner.refused(period, new Refusal(failure.getMessage()));
    }
  }

  /** Had the lock been lost, a later run could have committed those very copies. */
  private void discardUnused(ProcessTime period) {
    run.checkLock();
    run.archive().deleteUnused(period, run.ledger().period(period));
  }
}
