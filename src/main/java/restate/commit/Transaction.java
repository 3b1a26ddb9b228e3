package restate.commit;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.report.Progress;

/**
 * One attempt to change rows. Replacements, compaction, expiry and extensions all take these steps:
 *
 * <ol>
 *   <li>{@link Transactions#fenceAndBegin} ends the attempts that came before.
 *   <li>The caller makes everything ready, and changes nothing that readers see.
 *   <li>{@link #publish} records the intent, and then sends the statements.
 *   <li>The caller proves the result, and records that it is done.
 * </ol>
 *
 * <p>After a crash in the last two steps, the next writing command finds the intent and repeats the
 * change.
 */
public final class Transaction implements AutoCloseable {
  private final String id;
  private final Run run;
  private final Fence fence;
  private final Progress progress;
  private final List<Runnable> cleanUps = new ArrayList<>();
  private boolean statementMayBeRunning;

  Transaction(String id, Run run, Fence fence, Progress progress) {
    this.id = id;
    this.run = run;
    this.fence = fence;
    this.progress = progress;
  }

  /** Returns the unique id of this attempt. */
  public String id() {
    return id;
  }

  /**
   * Adds a clean-up of something that the statements read. It is skipped if a statement may still
   * be running, because Hive would take missing files for an empty table.
   */
  public void onClose(Runnable cleanUp) {
    cleanUps.add(cleanUp);
  }

  /**
   * Records the intent, and sends the statements, each only while the run still has the lock.
   *
   * @return how many rows Hive says each statement wrote
   */
  @CanIgnoreReturnValue
  public Map<String, Long> publish(String subject, Runnable recordIntent, List<String> statements) {
    step(Progress.Step.INTENT, subject);
    run.perform(() -> fence.register(id));
    Map<String, Long> written = new HashMap<>();
    try {
      recordIntent.run();
      statementMayBeRunning = true;
      run.sendPositionIfDue();
      for (int sent = 0; sent < statements.size(); sent++) {
        written.put(statements.get(sent), send(subject, statements, sent));
      }
    } catch (Failure e) {
      if (e.code() == ErrorCode.HIVE_FAILED || !statementMayBeRunning) {
        release();
      }
      throw e;
    }
    release();
    step(Progress.Step.COUNT, subject);
    return written;
  }

  /** Publishes statements whose intent is in the ledger already, or that are safe without one. */
  public void publish(String subject, List<String> statements) {
    publish(subject, () -> {}, statements);
  }

  @Override
  public void close() {
    if (!statementMayBeRunning) {
      run.perform(() -> cleanUps.forEach(Runnable::run));
    }
  }

  void step(Progress.Step step, String subject) {
    run.perform(() -> progress.step(step, subject));
  }

  private long send(String subject, List<String> statements, int index) {
    run.perform(
        () -> {
          progress.step(Progress.Step.PUBLISH, subject);
          progress.advance(index, statements.size());
          run.checkLock();
          fence.noteStatement(id);
        });
    return run.operations().execute(statements.get(index));
  }

  private void release() {
    statementMayBeRunning = false;
    run.perform(() -> fence.unregister(id));
  }
}
