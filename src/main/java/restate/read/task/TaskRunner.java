package restate.read.task;

/** Runs tasks side by side. */
public interface TaskRunner {
  /** Returns how many bytes of input one task should take. */
  long splitSize();

  /** Returns a new, empty folder for a job. The caller closes it. */
  JobFolder newJob();

  /** Runs the job's tasks until each has a result in the folder, or fails. */
  void run(String purpose, JobFolder job);
}
