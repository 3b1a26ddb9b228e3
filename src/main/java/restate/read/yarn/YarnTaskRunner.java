package restate.read.yarn;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.TypeConverter;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.config.YarnSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.MissingRight;
import restate.error.Pause;
import restate.error.Wording;
import restate.model.Durations;
import restate.platform.Platform;
import restate.read.task.JobFolder;
import restate.read.task.TaskRunner;
import restate.report.Progress;
import restate.storage.Location;
import restate.storage.TableFolders;

/** Runs tasks as a map-only Hadoop job. It asks only the resource manager how the job is doing. */
public final class YarnTaskRunner implements TaskRunner {
  private static final Logger LOG = LoggerFactory.getLogger(YarnTaskRunner.class);
  private static final Duration POLL = Duration.ofMillis(500);
  private static final EnumSet<YarnApplicationState> LIVE =
      EnumSet.range(YarnApplicationState.NEW, YarnApplicationState.RUNNING);

  private final JobDefinition definition;
  private final TableFolders folders;
  private final Platform platform;
  private final Optional<Runnable> lockCheck;
  private final Progress progress;

  private YarnTaskRunner(
      YarnSettings yarn,
      TableFolders folders,
      Platform platform,
      Progress progress,
      Optional<Runnable> lockCheck) {
    this.definition =
        new JobDefinition(folders.settings(), yarn, "restate-" + folders.stagingPrefix() + "job");
    this.folders = folders;
    this.platform = platform;
    this.lockCheck = lockCheck;
    this.progress = progress;
  }

  /**
   * Returns what runs the tasks of {@code read-on: yarn}, if that is set. It connects only for a
   * job.
   *
   * @param lockCheck present if the run holds the table's lock, and so may kill earlier runs' jobs
   */
  public static Optional<TaskRunner> of(
      TableFolders folders, Platform platform, Progress progress, Optional<Runnable> lockCheck) {
    return folders
        .settings()
        .yarn()
        .map(yarn -> new YarnTaskRunner(yarn, folders, platform, progress, lockCheck));
  }

  @Override
  public long splitSize() {
    return definition.yarn().splitSize();
  }

  @Override
  public JobFolder newJob() {
    return new JobFolder(
        folders.staging().child(folders.stagingPrefix() + "job-" + platform.randomId()));
  }

  @Override
  public void run(String purpose, JobFolder folder) {
    try (YarnClient yarn = connect()) {
      killEarlierJobs(yarn);
      ApplicationId id = submit(purpose, folder);
      LOG.info(
          "YARN runs {} to {}, as {}.", Wording.count(folder.taskCount(), "task"), purpose, id);
      ApplicationReport report = awaitOrKill(yarn, id);
      if (report.getFinalApplicationStatus() != FinalApplicationStatus.SUCCEEDED) {
        throw failed(purpose, report, folder);
      }
    } catch (IOException | YarnException e) {
      Pause.checkInterrupted();
      throw new Failure(
          ErrorCode.YARN_UNREACHABLE,
          "YARN cannot run the job to "
              + purpose
              + ": "
              + Wording.printable(Failure.reason(e))
              + "\n"
              + MissingRight.in(e)
                  .map(MissingRight::advice)
                  .orElse("Check the resource manager and yarn.queue, or pass --read-on client."),
          e);
    }
  }

  private YarnClient connect() {
    JobConf settings = definition.settings();
    if (settings.get("yarn.resourcemanager.address").startsWith("0.0.0.0")
        && !settings.getBoolean("yarn.resourcemanager.ha.enabled", false)) {
      throw new Failure(
          ErrorCode.CONFIG,
          "read-on is yarn, and Hadoop's settings name no resource manager.\nSet $HADOOP_CONF_DIR to the folder that has yarn-site.xml and mapred-site.xml.");
    }
    YarnClient yarn = YarnClient.createYarnClient();
    yarn.init(settings);
    yarn.start();
    return yarn;
  }

  /** Such a job can do no harm, but it would hold the cluster's resources to its end. */
  private void killEarlierJobs(YarnClient yarn) throws IOException, YarnException {
    List<ApplicationReport> earlier =
        yarn.getApplications(Set.of("MAPREDUCE"), LIVE, Set.of(definition.tag()));
    if (lockCheck.isPresent()) {
      lockCheck.get().run();
      earlier.forEach(job -> killQuietly(yarn, job.getApplicationId()));
    }
  }

  private ApplicationId submit(String purpose, JobFolder folder) throws IOException {
    Path launcher = Files.createTempFile("restate", ".jar");
    try {
      RuntimeArchive.writeLauncher(launcher);
      Location runtime =
          RuntimeArchive.upload(
              folders.staging().child("yarn-" + folders.stagingPrefix() + "jars"));
      try (Job job = definition.define(purpose, folder, runtime, launcher)) {
        job.submit();
        return TypeConverter.toYarn(job.getJobID()).getAppId();
      }
    } catch (InterruptedException e) {
      throw Failure.interrupted(e);
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    } finally {
      Files.delete(launcher);
    }
  }

  private ApplicationReport awaitOrKill(YarnClient yarn, ApplicationId id)
      throws IOException, YarnException {
    Duration timeout = definition.yarn().timeout();
    long deadline = System.nanoTime() + timeout.toNanos();
    try {
      while (System.nanoTime() - deadline < 0) {
        ApplicationReport report = yarn.getApplicationReport(id);
        if (report.getFinalApplicationStatus() != FinalApplicationStatus.UNDEFINED) {
          return report;
        }
        progress.advance((long) (100 * report.getProgress()), 100);
        Pause.sleep(POLL);
      }
      throw new Failure(
          ErrorCode.YARN_UNREACHABLE,
          "The job "
              + id
              + " was not done after "
              + Durations.format(timeout)
              + ", and has been killed.\nSee that its queue has room, or raise yarn.timeout.");
    } catch (Failure e) {
      killQuietly(yarn, id);
      throw e;
    }
  }

  private static void killQuietly(YarnClient yarn, ApplicationId id) {
    // After a signal the thread is interrupted, and Hadoop would then send nothing.
    boolean interrupted = Thread.interrupted();
    try {
      yarn.killApplication(id, "Its run of restate has ended.");
    } catch (IOException | YarnException e) {
      LOG.debug("Cannot kill {}", id, e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private static Failure failed(String purpose, ApplicationReport report, JobFolder folder) {
    Optional<String> own = folder.failure();
    String why =
        own.orElse(
            Strings.nullToEmpty(report.getDiagnostics()).strip().lines().findFirst().orElse(""));
    return new Failure(
        ErrorCode.YARN_FAILED,
        "The job to "
            + purpose
            + " failed, and no rows were changed: "
            + why.lines().map(Wording::printable).collect(joining("\n"))
            + "\n"
            + (own.isPresent()
                ? ""
                : "Its tasks need Java 17 or later (see yarn.java-home), and must reach "
                    + folder.location().parent()
                    + ". ")
            + "Its logs: yarn logs -applicationId "
            + report.getApplicationId());
  }
}
