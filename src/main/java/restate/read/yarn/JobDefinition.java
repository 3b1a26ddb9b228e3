package restate.read.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.NLineInputFormat;
import org.apache.hadoop.mapreduce.lib.output.NullOutputFormat;
import org.apache.hadoop.security.Credentials;
import restate.config.TableSettings;
import restate.config.YarnSettings;
import restate.model.MaskKey;
import restate.read.task.JobFolder;
import restate.storage.HadoopStorage;
import restate.storage.Location;

/**
 * Defines a table's map-only jobs.
 *
 * @param tag what tells this table's jobs from all others on the cluster
 */
public record JobDefinition(TableSettings table, YarnSettings yarn, String tag) {
  private static final Text MASK_KEY = new Text("restate.mask.key");
  private static final String TASK_VARIABLES = "mapreduce.map.env";

  /** Java 8, which may run the application master, passes over the second option. */
  private static final String OPENS =
      " -XX:+IgnoreUnrecognizedVMOptions --add-opens=java.base/java.lang=ALL-UNNAMED --add-opens=java.base/java.net=ALL-UNNAMED";

  /** Returns the mask's key from the credentials of a task. */
  public static Optional<MaskKey> maskKey(Credentials credentials) {
    return Optional.ofNullable(credentials.getSecretKey(MASK_KEY))
        .map(key -> new MaskKey(new String(key, UTF_8)));
  }

  /** Returns the cluster's settings, then restate's, and then the user's own. */
  JobConf settings() {
    JobConf job = new JobConf(HadoopStorage.settings());
    job.set("mapreduce.framework.name", "yarn");
    job.setInt("mapreduce.map.memory.mb", 2048);
    job.set("mapreduce.map.java.opts", "");
    job.setBoolean("mapreduce.job.ubertask.enable", false);
    // A node manager before Hadoop 3.4 would pass this setting's placeholder on to Java.
    job.setBoolean("mapreduce.jvm.add-opens-as-default", false);
    // The timeline client needs libraries that the cluster has and restate does not.
    job.setBoolean("yarn.timeline-service.enabled", false);
    job.setLong("yarn.resourcemanager.connect.max-wait.ms", 60_000);
    job.setLong("yarn.resourcemanager.connect.retry-interval.ms", 10_000);
    // Under Kerberos, tasks need a token for each store that they read or write.
    job.set(
        "mapreduce.job.hdfs-servers",
        Stream.concat(Stream.of(table.state(), table.staging()), table.landing().stream())
            .filter(store -> !store.isLocal())
            .map(store -> store.scheme() + "://" + store.authority() + "/")
            .distinct()
            .collect(joining(",")));
    yarn.queue().ifPresent(job::setQueueName);
    yarn.settings().forEach(job::set);
    yarn.javaHome().ifPresent(home -> setJavaHome(job, home));
    // Without a count, Java would start a worker for each core of the whole machine.
    job.set(
        "mapreduce.map.java.opts",
        "-XX:ActiveProcessorCount="
            + job.getInt("mapreduce.map.cpu.vcores", 1)
            + OPENS
            + " "
            + job.getRaw("mapreduce.map.java.opts"));
    job.set(
        "yarn.app.mapreduce.am.command-opts",
        job.getRaw("yarn.app.mapreduce.am.command-opts") + OPENS);
    job.set(
        "mapreduce.job.tags",
        Stream.concat(job.getTrimmedStringCollection("mapreduce.job.tags").stream(), Stream.of(tag))
            .collect(joining(",")));
    return job;
  }

  /**
   * Before 3.2, Hadoop reads only the list of variables, and joins two values of one with a colon.
   * Later versions let a variable's own setting override the list.
   */
  private static void setJavaHome(JobConf job, String home) {
    String list = job.get(TASK_VARIABLES, job.get("mapred.child.env", ""));
    String others = list.replaceAll("(^|,)\\s*JAVA_HOME=[^,]*", "");
    job.set(TASK_VARIABLES, (others.isBlank() ? "" : others + ",") + "JAVA_HOME=" + home);
    job.set(TASK_VARIABLES + ".JAVA_HOME", home);
  }

  /**
   * Defines the job for a folder's tasks. Its input is a file with one task's number on each line.
   */
  Job define(String purpose, JobFolder folder, Location runtime, Path launcher) throws IOException {
    Location numbers = folder.location().child("numbers");
    numbers.create(
        IntStream.range(0, folder.taskCount())
            .mapToObj(task -> task + "\n")
            .collect(joining())
            .getBytes(UTF_8));
    Job job = Job.getInstance(settings(), "restate " + table.name() + ": " + purpose);
    job.getConfiguration().set(TaskLauncher.JOB_FOLDER, folder.location().uri());
    job.setJar(launcher.toUri().toString());
    job.addCacheArchive(URI.create(runtime.path().toUri() + "#" + TaskLauncher.RUNTIME));
    job.setMapperClass(TaskLauncher.class);
    job.setNumReduceTasks(0);
    job.setInputFormatClass(NLineInputFormat.class);
    NLineInputFormat.setNumLinesPerSplit(job, 1);
    NLineInputFormat.setInputPaths(job, numbers.path());
    job.setOutputFormatClass(NullOutputFormat.class);
    // Unlike a job's settings, its credentials are shown nowhere, and are not kept in its history.
    Optional<MaskKey> maskKey = table.shaping().maskKey();
    maskKey.ifPresent(key -> job.getCredentials().addSecretKey(MASK_KEY, key.reveal()));
    return job;
  }
}
