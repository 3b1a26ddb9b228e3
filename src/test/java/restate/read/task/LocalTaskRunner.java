package restate.read.task;

import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import restate.model.MaskKey;
import restate.storage.HadoopStorage;
import restate.storage.Location;

/** Runs each task in this JVM, and the first one twice, as YARN may. */
public final class LocalTaskRunner implements TaskRunner {
  private final Location folder;
  private final long splitSize;
  private final Optional<MaskKey> maskKey;
  private final Set<String> purposes = new HashSet<>();
  private int mostTasks;
  private boolean repeated;

  public LocalTaskRunner(Location folder, long splitSize, Optional<MaskKey> maskKey) {
    this.folder = folder;
    this.splitSize = splitSize;
    this.maskKey = maskKey;
  }

  /** Returns true if a job was run again, as it is for a file whose parts are not separable. */
  boolean hasRepeatedAJob() {
    return repeated;
  }

  int mostTasks() {
    return mostTasks;
  }

  @Override
  public long splitSize() {
    return splitSize;
  }

  @Override
  public JobFolder newJob() {
    return new JobFolder(folder.child(UUID.randomUUID().toString()));
  }

  @Override
  public void run(String purpose, JobFolder job) {
    repeated |= !purposes.add(purpose);
    mostTasks = Math.max(mostTasks, job.taskCount());
    for (int attempt = 0; attempt <= job.taskCount(); attempt++) {
      job.attempt(attempt % job.taskCount(), new HadoopStorage(() -> {}), maskKey, () -> {});
    }
  }
}
