package restate.clusters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.GlobalStorageStatistics;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.model.MaskKey;
import restate.testing.ChildProcess;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.SameRows;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** {@code read-on: yarn} on a real YARN and HDFS, with restate as etl. */
@Tag("yarn")
class ReadOnYarnIT {
  private static final String SPLIT = "mapreduce.input.fileinputformat.split.maxsize: ";
  private static Hdfs hdfs;
  private static Yarn yarn;

  private final RemoteSite site = site();
  private final TestPipeline pipeline = site.pipeline();

  @BeforeAll
  static void start() {
    hdfs = new Hdfs(Map.of());
    yarn = new Yarn(hdfs);
  }

  @AfterAll
  static void stop() {
    yarn.close();
    hdfs.close();
  }

  @Test
  void clientReadsNextToNoneOfTheBytes() {
    site.configure(
        yarn.configuration(SPLIT + 30_000_000)
            + "route: direct\nsource: {archive: move, max-rejects: 1}");
    String plain = Event.tsv(Event.of(0, 400_000, 1, 2));
    site.write("landing/2017011200-1.txt", (plain + plain + "d\tk\tsoon\t1\t1\n").getBytes(UTF_8));
    long before = GlobalStorageStatistics.INSTANCE.get("hdfs").getLong("bytesRead");
    assertThat(pipeline.ok("load").each("periods", "rows")).containsExactly("800000");
    site.write("landing/2017011200-2.txt", Event.tsv(Event.of(0, 5, 1, 3)).getBytes(UTF_8));
    assertThat(pipeline.ok("load").each("periods", "rows")).containsExactly("800005");
    pipeline.ok("verify");
    long read = GlobalStorageStatistics.INSTANCE.get("hdfs").getLong("bytesRead") - before;
    System.out.println("The client read " + read + " of " + 2L * plain.length() + " bytes.");

    // The tasks' samples of row hashes take under 3 MB for a period of any size.
    assertThat(read).isPositive().isLessThan(3_000_000 + plain.length() / 25);
    assertThat(pipeline.ok("rejects").json().findValuesAsText("line")).containsExactly("800001");
    assertThat(pipeline.query("SELECT count(play_time_ms) AS n FROM $T").at("/0/n").asInt())
        .isEqualTo(800_005);
    assertThat(site.files("landing")).isEmpty();
    assertThat(site.files("warehouse")).hasSizeGreaterThan(pipeline.partitions().size());
    assertThat(site.files("state/staging")).hasSize(1);
    assertThat(yarn.applications(pipeline.table()))
        .extracting(ApplicationReport::getQueue)
        .containsOnly("root.etl");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"route: direct", "layout: acid", "stored-as: parquet", RemoteSite.OWN_FILES})
  void givesTheRowsAndRejectsOfTheClientAndKeepsTheMaskKeySecret(String way) {
    String key = "mask-key-" + UUID.randomUUID();
    List<List<String>> found = new ArrayList<>();
    for (String readOn : List.of("client", "yarn")) {
      RemoteSite own = readOn.equals("yarn") ? site : site();
      TestPipeline run = own.pipeline().with(MaskKey.VARIABLE, key);
      own.configure(
          yarn.configuration(SPLIT + 200_000)
              + way
              + "\n"
              + """
          columns: {device_id: {type: string, mask: hmac}, event_type: string, event_time: timestamp, play_time_ms: bigint, buffer_time_ms: bigint, file: {type: string, from: $file}}
          unique: {key: [play_time_ms]}
          source: {max-rejects: 100%, drop: [{field: buffer_time_ms, matches: '7$'}]}""");
      String rows =
          Event.tsv(
              Event.of(
                  0, 2_500, IntStream.rangeClosed(1, way.contains("acid") ? 3 : 104).toArray()));
      own.write(
          "landing/2017011200-1.txt",
          (rows + "bad\n" + rows + "d\tk\tsoon\t1\t1\n").getBytes(UTF_8));
      own.write(
          "landing/2017011200-2.json",
          "{\"device_id\":\"d\",\"event_time\":\"2017-01-11T23:00:00Z\",\"play_time_ms\":-1}\n{oops\n"
              .getBytes(UTF_8));
      JsonNode period = run.ok("load", "--read-on", readOn).json().at("/periods/0");
      assertThat(Stream.of("rows", "rejected", "dropped", "duplicates"))
          .allMatch(count -> period.get(count).asInt() > 0);
      found.add(
          Stream.concat(
                  SameRows.sorted(run.query("SELECT * FROM $T")).stream(),
                  Stream.of(period.toString(), run.ok("rejects").out()))
              .toList());
    }
    assertThat(found.get(1)).containsExactlyElementsOf(found.get(0));
    assertThat(
            TestFiles.files(yarn.home).stream()
                .filter(
                    file ->
                        file.toString()
                            .matches(".*(job\\.xml|launch_container\\.sh|stderr|syslog)")))
        .isNotEmpty()
        .noneMatch(file -> TestFiles.read(file).contains(key));
  }

  @Test
  void taskThatIsKilledIsRunAgainAndDoublesNothing() {
    site.configure(yarn.configuration("") + "route: direct");
    site.write(
        "landing/2017011200-1.txt",
        Event.tsv(Event.of(0, 10_000, 1, 2)).repeat(200).getBytes(UTF_8));
    CompletableFuture<CommandResult> load =
        CompletableFuture.supplyAsync(
            () -> pipeline.json("load"), task -> new Thread(task).start());
    TestFiles.await(
        "a task has begun to write rows",
        () ->
            load.isDone()
                || site.files("state/staging").stream()
                    .anyMatch(file -> file.getName().endsWith(".part")));
    assertThat(yarn.tasks()).isNotEmpty().allMatch(ProcessHandle::destroyForcibly);
    load.join().exits(0);
    assertThat(pipeline.query("SELECT count(play_time_ms) AS n FROM $T").at("/0/n").asInt())
        .isEqualTo(2_000_000);
  }

  @Test
  void jobOfAKilledClientPublishesNothing() {
    Servers.writeSite(
        pipeline.path("conf/yarn-site.xml"),
        Maps.filterKeys(yarn.settings, key -> key.startsWith("yarn.resourcemanager")));
    Servers.writeSite(
        pipeline.path("conf/core-site.xml"),
        Map.of("fs.defaultFS", hdfs.superuser.getUri().toString()));
    Servers.writeSite(
        pipeline.path("conf/mapred-site.xml"),
        Maps.filterKeys(yarn.settings, key -> key.contains("mapreduce")));
    pipeline.with("HADOOP_CONF_DIR", pipeline.path("conf").toString());
    site.configure("read-on: yarn\nyarn: {java-home: " + System.getProperty("java.home") + "}");
    List<Event> first = site.land(0, Event.of(0, 9, 1, 2));
    pipeline.ok("load", "--read-on", "client");
    site.land(0, Event.of(0, 5, 1, 3));
    try (ChildProcess killed = pipeline.start(RemoteSite.REPROCESS)) {
      killed.awaitLog("YARN runs 1 task to read");
    }
    TestFiles.await(
        "its job ends",
        () ->
            yarn.applications(pipeline.table()).get(0).getFinalApplicationStatus()
                == FinalApplicationStatus.SUCCEEDED);
    pipeline.expect(Map.of(0, first));

    List<Event> newer = site.land(0, Event.of(0, 7, 1, 4));
    pipeline.start("reprocess", "--process-time", "2017011200", "--lock-wait", "2m").end().exits(0);
    pipeline.expect(Map.of(0, newer));
    assertThat(site.files("state/staging")).hasSize(1);
  }

  @Test
  void fieldThatATaskMeetsBecomesAColumn() {
    site.configure(
        yarn.configuration("")
            + "route: direct\ncolumns: {event_time: timestamp}\nsource: {extra-columns: add}");
    String start = "{\"event_time\":\"2017-01-11T23:00:00Z\"";
    site.write(
        "landing/2017011200-1.json",
        (start + "}\n" + start + ",\"couponCode\":\"X\"}\n").getBytes(UTF_8));

    assertThat(pipeline.ok("load").each("added_columns", "name")).containsExactly("coupon_code");

    assertThat(pipeline.query("SELECT coupon_code FROM $T").findValuesAsText("coupon_code"))
        .containsExactlyInAnyOrder("null", "X");
    assertThat(yarn.applications(pipeline.table())).isNotEmpty();
  }

  @Test
  void faultsOfTheSetUpAreNamed() {
    site.configure("read-on: yarn").land(0, Event.of(0, 3, 1));
    pipeline.run("load").exits(2).says("$HADOOP_CONF_DIR");
    site.configure(yarn.configuration("").replace("queue: etl", "queue: none"));
    pipeline.run("load").exits(4).says("unknown queue", "yarn.queue");
    site.configure(
        yarn.configuration("mapreduce.map.maxattempts: 1")
            .replace("queue: etl", "java-home: /no/java"));
    assertThat(pipeline.run("doctor").exits(6).out())
        .contains("yarn.java-home", "yarn logs -applicationId");
    site.configure(yarn.configuration("").replace("queue: etl", "timeout: 1s"));
    pipeline.run("load").exits(4).says("has been killed", "yarn.timeout");
    site.configure(yarn.configuration(""));
    assertThat(pipeline.run("doctor").exits(0).out()).contains("A task has run");
  }

  private static RemoteSite site() {
    RemoteSite site = RemoteSite.in(hdfs.superuser, TestPipeline.create().as("etl"));
    hdfs.folder(site.path("").toUri().getPath(), "etl", "755");
    hdfs.folder(site.path("landing").toUri().getPath(), "etl", "755");
    hdfs.folder(site.path("warehouse").toUri().getPath(), "etl", "777");
    site.withWarehouse();
    assertThat(
            hdfs.runCommandsIn(
                "hdfs dfs -setfacl -m default:user:etl:rwx " + site.path("warehouse")))
        .isTrue();
    return site;
  }
}
