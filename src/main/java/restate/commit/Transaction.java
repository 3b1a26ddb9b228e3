package restate.commit;

import java.util.ArrayList;
import java.util.List;
import restate.error.Failure;
import restate.report.Progress;
import restate.table.Attempt;
import restate.table.TableChange;

/**
 * One attempt to change rows. Replacements, compaction, expiry and extensions all take these steps:
 *
 * <ol>
 *   <li>{@link Run#fenceAndBegin} ends the attempts that came before.
 *   <li>The caller makes everything ready, and changes nothing that readers see.
 *   <li>{@link #publish} records the intent, makes the change and proves it.
 *   <li>The caller records that it is done.
 * </ol>
 *
 * <p>After a crash in the last two steps, the next writing command finds the intent and repeats the
 * change.
 */
public final class Transaction implements Attempt {
  private final String id;
  private final Run run;
  private final List<Runnable> cleanUps = new ArrayList<>();
  private final List<Runnable> safeCleanUps = new ArrayList<>();
  private boolean mayStillLand;

  Transaction(String id, Run run) {
    this.id = id;
    this.run = run;
  }

  @Override
  public String id() {
    return id;
  }

  @Override
  public void onClose(Runnable cleanUp) {
    cleanUps.add(cleanUp);
  }

  @Override
  public void onAnyClose(Runnable cleanUp) {
    safeCleanUps.add(cleanUp);
  }

  @Override
  public void publish(String subject, Runnable recordIntent, TableChange change) {
    change.prepare();
    run.step(Progress.Step.INTENT, subject);
    recordIntent.run();
    mayStillLand = true;
    try {
      run.publish(subject, change);
    } catch (Failure e) {
      mayStillLand = !e.code().isTableFault();
      throw e;
    }
    mayStillLand = false;
    run.step(Progress.Step.COUNT, subject);
    change.prove();
  }

  @Override
  public void close() {
    if (!mayStillLand) {
      run.unlessDryRun(() -> cleanUps.forEach(Runnable::run));
    }
    run.unlessDryRun(() -> safeCleanUps.forEach(Runnable::run));
  }
}
