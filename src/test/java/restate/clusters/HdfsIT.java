package restate.clusters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.report.Progress;
import restate.testing.ChildProcess;
import restate.testing.CommandResult;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.FaultyProxy;
import restate.testing.SharedHive;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Landing, state and staging on HDFS, which the client finds through $HADOOP_CONF_DIR. */
@Tag("clusters")
class HdfsIT {
  private static final String[] REPROCESS = {"reprocess", "--process-time", "2017011200"};
  private static MiniDFSCluster hdfs;

  private final TestPipeline pipeline = TestPipeline.create();
  private final String root = hdfs.getURI() + "/" + pipeline.table();

  @BeforeAll
  static void start() throws IOException {
    Configuration settings = new Configuration();
    hdfs = new MiniDFSCluster.Builder(settings, SharedHive.newFolder("hdfs-").toFile()).build();
  }

  @AfterAll
  static void stop() {
    hdfs.close();
  }

  @BeforeEach
  void configure() {
    pipeline.configure(
        TestPipeline.COLUMNS
            + "landing: "
            + root
            + "/landing\nstate: "
            + root
            + "/state\nreplace: drop\nsource: {archive: move}");
  }

  @Test
  void everyCommandWorksWithTheDefaultFileSystemOfTheClusterSettings() throws IOException {
    Servers.writeSite(
        pipeline.path("conf/core-site.xml"), Map.of("fs.defaultFS", hdfs.getURI().toString()));
    pipeline.configure(
        TestPipeline.COLUMNS
            + "landing: hdfs:///"
            + pipeline.table()
            + "/landing\nstate: hdfs:///"
            + pipeline.table()
            + "/state\nsource: {archive: move}");
    pipeline.with("HADOOP_CONF_DIR", pipeline.path("conf").toString());
    List<Event> first = land(Event.of(0, 9, 1, 2));

    pipeline.start("load").end().exits(0);
    assertThat(hdfs.getFileSystem().listStatus(path("landing"))).isEmpty();
    configure();
    land(Event.of(0, 4, 3));
    pipeline.ok(REPROCESS);
    pipeline.ok("rollback", "--process-time", "2017011200");

    pipeline.expect(Map.of(0, first));
    pipeline.ok("verify", "--deep");
    pipeline.ok("doctor");
  }

  @Test
  void openFileIsPendingAndAReplacementWithTheSameSizeAndTimeIsNoticed() throws IOException {
    pipeline.configure(TestPipeline.COLUMNS + "landing: " + root + "/landing");
    FileSystem store = hdfs.getFileSystem();
    Path file = path("landing/2017011200-1.txt");
    String text = Event.tsv(Event.of(0, 9, 1));
    try (FSDataOutputStream out = store.create(file)) {
      out.write(text.getBytes(UTF_8));
      out.hflush();
      assertThat(pipeline.ok("load").each("pending", "reason"))
          .containsExactly("it is open for writing");
    }
    assertThat(pipeline.ok("load").each("periods", "rows")).containsExactly("9");

    long time = store.getFileStatus(file).getModificationTime();
    try (OutputStream out = store.create(file)) {
      out.write(text.replace("device", "dev1ce").getBytes(UTF_8));
    }
    store.setTimes(file, time, -1);
    pipeline.run("load").exits(3).says("changed after being loaded");
  }

  @Test
  void redeliveredChangedAndOpenFilesAreToldApart() throws IOException {
    List<Event> first = land(Event.of(0, 9, 1, 2));
    Crash.at(pipeline, Progress.Step.PUBLISH, 1, "load");
    pipeline.ok("load", "--route", "direct");
    land(first);
    assertThat(pipeline.ok("load").each("periods", "outcome")).isEmpty();

    List<Event> second = land(Event.of(0, 4, 3));
    pipeline.run("load").exits(3).says("changed after being loaded");
    pipeline.ok(REPROCESS);
    land(second);
    try (OutputStream open = hdfs.getFileSystem().create(path("landing/2017011201-1.txt"))) {
      CommandResult load = pipeline.ok("load");
      assertThat(load.each("periods", "outcome")).isEmpty();
      assertThat(load.each("pending", "file")).containsExactly("2017011201-1.txt");
    }
    pipeline.ok("rollback", "--process-time", "2017011200");
    pipeline.expect(Map.of(0, first));
    pipeline.ok("verify", "--deep");
  }

  @Test
  void directRouteServesATableOnHdfs() throws IOException {
    pipeline.query("CREATE DATABASE db_$T LOCATION '" + root + "/warehouse'");
    pipeline.named("db_" + pipeline.table() + ".events");
    configure();
    land(Event.of(0, 9, 1, 2));
    pipeline.ok("load", "--route", "direct");
    List<Event> fixed = land(Event.of(0, 4, 3));
    pipeline.ok("reprocess", "--process-time", "2017011200", "--route", "direct");

    pipeline.expect(Map.of(0, fixed));
    assertThat(hdfs.getFileSystem().getContentSummary(path("warehouse")).getFileCount())
        .isEqualTo(1);
  }

  @Test
  void frozenRunLosesItsLockAndCannotUndoTheNextOne() throws IOException {
    land(Event.of(0, 9, 1, 2));
    pipeline.ok("load");
    land(Event.of(0, 5, 1, 3));
    try (FaultyProxy proxy = new FaultyProxy(SharedHive.url())) {
      pipeline.with("RESTATE_URL", proxy.url());
      proxy.arm(FaultyProxy.Fault.HOLD, "DROP IF EXISTS");
      try (ChildProcess frozen = pipeline.start(REPROCESS)) {
        proxy.awaitSprung();
        pipeline.run("load").exits(5).says("process " + frozen.pid());
        frozen.signal("STOP");
        List<Event> newer = land(Event.of(0, 7, 1, 2, 4));

        pipeline.ok("reprocess", "--process-time", "2017011200", "--lock-wait", "2m");
        frozen.signal("CONT");
        proxy.release();

        assertThat(frozen.end().status()).isIn(4, 5);
        pipeline.expect(Map.of(0, newer));
        pipeline.ok("verify");
      }
    }
  }

  @Test
  void runThatLostItsLockCannotCommit() {
    List<Event> events = land(Event.of(0, 9, 1, 2));
    Progress rival =
        (step, subject) -> {
          if (step == Progress.Step.COMMIT) {
            TestFiles.unchecked(
                () -> hdfs.getFileSystem().createNewFile(path("state/lock/000000000002.json")));
          }
        };

    assertThat(pipeline.run(rival, "load", "--json").exits(5).errorCode()).isEqualTo("lock-lost");

    assertThat(pipeline.ok("status").texts("unfinished")).containsExactly("2017011200");
    pipeline.ok("load");
    pipeline.expect(Map.of(0, events));
  }

  @Test
  void loadsThatRaceLoadEachRowOnce() {
    List<Event> events = land(Event.of(0, 9, 1, 2));

    List<ChildProcess> runs = Stream.generate(() -> pipeline.start("load")).limit(3).toList();

    assertThat(runs.stream().map(run -> run.end().status())).contains(0).isSubsetOf(0, 5);
    assertThat(pipeline.ok("history").each("runs", "run")).containsExactly("1");
    pipeline.expect(Map.of(0, events));
  }

  @Test
  void fullQuotaStopsTheRunAndLosesNothing() throws IOException {
    List<Event> events = land(Event.of(0, 9, 1, 2));
    hdfs.getFileSystem().mkdirs(path("state/archive"));
    hdfs.getFileSystem().setQuota(path("state/archive"), Long.MAX_VALUE, 1);

    pipeline.run("load").exits(4).says("state/archive", "quota");
    hdfs.getFileSystem().setQuota(path("state/archive"), Long.MAX_VALUE, -1);
    pipeline.ok("load");

    pipeline.expect(Map.of(0, events));
  }

  @Test
  void connectorIsTakenFromHadoopClasspath() {
    Servers.writeSite(
        pipeline.path("conf/core-site.xml"),
        Map.of("fs.bucket.impl", BucketFileSystem.class.getName()));
    pipeline
        .configure(TestPipeline.COLUMNS + "landing: bucket://" + pipeline.path("landing"))
        .with("HADOOP_CONF_DIR", pipeline.path("conf").toString());
    List<Event> events = pipeline.land(0, Event.of(0, 5, 1));

    pipeline.start("load").end().exits(2).says("$HADOOP_CLASSPATH");
    pipeline.with(
        "HADOOP_CLASSPATH",
        BucketFileSystem.class.getProtectionDomain().getCodeSource().getLocation().getPath());
    pipeline.start("load").end().exits(0);

    pipeline.expect(Map.of(0, events));
  }

  private List<Event> land(List<Event> events) {
    return TestFiles.unchecked(
        () -> {
          try (OutputStream out = hdfs.getFileSystem().create(path("landing/2017011200-1.txt"))) {
            out.write(Event.tsv(events).getBytes(UTF_8));
          }
          return events;
        });
  }

  private Path path(String relative) {
    return new Path(root + "/" + relative);
  }
}
