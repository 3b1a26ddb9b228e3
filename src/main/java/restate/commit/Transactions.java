package restate.commit;

import restate.report.Progress;
import restate.storage.Location;

/** Begins a run's transactions. */
public final class Transactions {
  private final Run run;
  private final Fence fence;
  private final Platform platform;
  private final Progress progress;

  public Transactions(Run run, Location state, Platform platform, Progress progress) {
    this.run = run;
    this.fence = new Fence(state.child("sessions"), run.operations(), platform);
    this.platform = platform;
    this.progress = progress;
  }

  /**
   * Ends the Hive sessions of earlier attempts, and returns once none of their statements can take
   * effect. On a server that takes no locks, that can mean sleeping for {@code hive.timeout}.
   */
  public Transaction fenceAndBegin() {
    run.perform(() -> fence.endEarlierAttempts(run));
    return new Transaction(platform.randomId(), run, fence, progress);
  }
}
