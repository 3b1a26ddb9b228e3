package restate.clusters;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.client.api.YarnClient;
import restate.testing.ChildProcess;
import restate.testing.SharedHive;
import restate.testing.TestFiles;

/** A real YARN with one node, in a JVM of its own, which {@code -Pyarn} builds. */
final class Yarn implements AutoCloseable {
  /** The settings with which a client finds and uses this cluster. */
  final Map<String, String> settings = new TreeMap<>();

  final Path home = SharedHive.newFolder("yarn-");
  private final ChildProcess server;

  Yarn(Hdfs hdfs) {

    Path built = Path.of(System.getProperty("restate.install")).resolveSibling("yarn");
    String jars = TestFiles.read(built.resolve("classpath")).strip();
    Map<String, String> own = new HashMap<>();
    own.put("fs.defaultFS", hdfs.superuser.getUri().toString());
    own.put("yarn.scheduler.capacity.root.queues", "default,etl");
    own.put("yarn.scheduler.capacity.root.default.capacity", "50");
    own.put("yarn.scheduler.capacity.root.etl.capacity", "50");
    own.put("yarn.scheduler.capacity.root.default.user-limit-factor", "2");
    own.put("yarn.scheduler.capacity.root.etl.user-limit-factor", "2");
    own.put("yarn.scheduler.capacity.maximum-am-resource-percent", "0.8");
    own.put("yarn.minicluster.yarn.nodemanager.resource.memory-mb", "8192");
    own.put("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", "200");
    own.put("yarn.nodemanager.disk-health-checker.enable", "false");
    own.put("yarn.nodemanager.vmem-check-enabled", "false");
    own.put("yarn.nodemanager.delete.debug-delay-sec", "3600");
    Servers.writeSite(home.resolve("cluster-site.xml"), own);
    Servers.writeSite(
        home.resolve("conf/capacity-scheduler.xml"),
        Maps.filterKeys(own, key -> key.contains(".capacity.")));
    server =
        Servers.java(
            home,
            System.getProperty("java.home"),
            "conf:" + built.resolve("classes") + ":" + jars,
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "restate.yarn.MiniCluster");
    server.await("YARN is ready", () -> Files.exists(home.resolve("addresses")));
    settings.putAll(
        Splitter.on('\n')
            .omitEmptyStrings()
            .withKeyValueSeparator('=')
            .split(TestFiles.read(home.resolve("addresses"))));
    settings.put("fs.defaultFS", own.get("fs.defaultFS"));
    settings.put("mapreduce.application.classpath", jars.replace(':', ','));
    settings.put("yarn.app.mapreduce.am.staging-dir", "/tmp/staging");
    settings.put("yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms", "200");
    settings.put("yarn.app.mapreduce.am.command-opts", "-Xmx512m " + ChildProcess.QUICK_START);
    settings.put("mapreduce.map.java.opts", ChildProcess.QUICK_START);
    hdfs.folder("/tmp/staging", "hdfs", "1777");
    hdfs.folder("/tmp/staging/history/done_intermediate", "hdfs", "1777");
  }

  /** Returns the applications whose names have this text. */
  List<ApplicationReport> applications(String name) {
    Configuration client = new Configuration();
    settings.forEach(client::set);
    return TestFiles.unchecked(
        () -> {
          try (YarnClient yarn = YarnClient.createYarnClient()) {
            yarn.init(client);
            yarn.start();
            return yarn.getApplications().stream()
                .filter(job -> job.getName().contains(name))
                .toList();
          }
        });
  }

  /** Returns the JVMs of the map tasks that are running. */
  List<ProcessHandle> tasks() {
    return server.descendants().stream()
        .filter(
            process ->
                process.info().command().orElse("").endsWith("/java")
                    && process.info().commandLine().orElse("").contains("YarnChild"))
        .toList();
  }

  /** Returns the keys with which restate reads here, with one more line of settings. */
  String configuration(String more) {
    return "read-on: yarn\nyarn:\n  queue: etl\n  settings:\n"
        + settings.entrySet().stream()
            .map(entry -> "    " + entry.getKey() + ": '" + entry.getValue() + "'\n")
            .collect(joining())
        + "    "
        + more
        + "\n";
  }

  @Override
  public void close() {
    server.closeTree();
  }
}
