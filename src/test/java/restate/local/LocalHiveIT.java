package restate.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.testing.ChildProcess;
import restate.testing.Event;
import restate.testing.SharedHive;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** The packaged product, unpacked elsewhere, with a local Hive of its own. */
@Tag("slow")
class LocalHiveIT {
  private static final Path FOLDER = SharedHive.newFolder("unpacked here ");
  private static final TestPipeline SITE = new TestPipeline(FOLDER.resolve("site"));
  private static final Path HOME = SITE.path(".restate/hive");
  private static final Map<Integer, List<Event>> TABLE = new HashMap<>();

  @BeforeAll
  static void unpackAndLoadThreeTimesAtOnce() throws IOException {
    new ChildProcess(
            FOLDER,
            Map.of(),
            List.of("tar", "xzf", System.getProperty("restate.archive"), "--strip-components=1"))
        .end()
        .exits(0);
    Files.createSymbolicLink(SITE.path("link"), Path.of("../bin/restate"));
    TestFiles.write(HOME.resolve("jvm.options"), ChildProcess.QUICK_START);
    TABLE.put(0, SITE.land(0, Event.of(0, 10, 1, 2)));

    List<ChildProcess> runs =
        Stream.generate(() -> start("load", "--lock-wait", "5m")).limit(2).toList();
    ChildProcess query = start("query", "SELECT 1");

    Stream.concat(runs.stream(), Stream.of(query)).forEach(run -> run.end().exits(0));
  }

  @AfterAll
  static void stop() {
    start("local", "stop").end().exits(0);
    assertThat(servers()).isEmpty();
  }

  @Test
  void commandsThatStartTogetherShareOneServer() {
    SITE.expect(TABLE);
    assertThat(servers()).hasSize(1);
    assertThat(FOLDER.resolve("share/bash-completion/completions/restate"))
        .content(UTF_8)
        .contains("--process-time");
  }

  @Test
  void statusGivesAUrlThatNeedsItsPassword() throws IOException, SQLException {
    SITE.ok("local", "start");
    String url = SITE.ok("local", "status").json().get("url").asText();

    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery("SHOW TABLES")) {
      assertThat(rows.next()).isTrue();
      assertThat(rows.getString(1)).isEqualTo(SITE.table());
    }
    SITE.run("query", "SELECT 1", "--url", url + "x").exits(4).says("Check the user and password");
    assertThat(
            PosixFilePermissions.toString(Files.getPosixFilePermissions(HOME.resolve("password"))))
        .isEqualTo("rw-------");
  }

  @Test
  void serverKilledDuringAnInsertNeedsNoRepairEvenWithItsPortTaken() throws IOException {
    JsonNode server = SITE.ok("local", "start").json();
    TABLE.put(0, SITE.land(0, Event.of(0, 60, IntStream.range(0, 60).toArray())));
    ChildProcess run = start("reprocess", "--process-time", "2017011200");
    TestFiles.await("rows are being written", () -> isWriting() || !run.isAlive());
    ProcessHandle process = ProcessHandle.of(server.get("pid").asLong()).orElseThrow();
    process.destroyForcibly();
    run.end().exits(4).says("Running the same command again is safe");

    try (ServerSocket squatter =
        new ServerSocket(server.get("port").asInt(), 1, InetAddress.getLoopbackAddress())) {
      start("load").end().exits(0);
      assertThat(SITE.ok("local", "status").json().get("port").asInt())
          .isNotEqualTo(squatter.getLocalPort());
    }
    SITE.expect(TABLE);
  }

  @Test
  void movedFolderKeepsItsTablesAndAnIdleServerStops() {
    SITE.ok("local", "stop");
    TestPipeline copy = new TestPipeline(FOLDER.resolve("copy")).named(SITE.table());
    TestFiles.unchecked(() -> Files.move(SITE.path(".restate"), copy.path(".restate")));
    Path settings =
        TestFiles.write(copy.path(".restate/hive/settings.properties"), "restate.idle=3");
    try {
      copy.expect(TABLE);
      TestFiles.await(
          "it stops", () -> !copy.ok("local", "status").json().get("running").asBoolean());
    } finally {
      copy.ok("local", "stop");
      TestFiles.delete(settings);
      TestFiles.unchecked(() -> Files.move(copy.path(".restate"), SITE.path(".restate")));
    }
  }

  /** Hadoop's default is a folder in /tmp, which only the first user of a machine can write. */
  @Test
  void compactionStagesItsJobInTheServersFolder() {
    SITE.ok("query", "CREATE TABLE z (n int) STORED AS ORC TBLPROPERTIES ('transactional'='true')");
    SITE.ok("query", "INSERT INTO z VALUES (1)");
    SITE.ok("query", "INSERT INTO z VALUES (2)");

    SITE.ok("query", "ALTER TABLE z COMPACT 'major' AND WAIT");

    assertThat(HOME.resolve("scratch/jobs")).isNotEmptyDirectory();
  }

  @Test
  void serverThatCannotStartSaysWhy() {
    TestPipeline broken = new TestPipeline(FOLDER.resolve("broken"));
    TestFiles.write(broken.path(".restate/hive/jvm.options"), "-XX:NoSuchOption");

    broken.run("local", "start").exits(4).says("NoSuchOption", "logs");
  }

  private static boolean isWriting() {
    try {
      return TestFiles.files(HOME.resolve("warehouse")).stream()
          .anyMatch(file -> file.toString().contains(".hive-staging"));
    } catch (UncheckedIOException movedMeanwhile) {
      return true;
    }
  }

  private static List<ProcessHandle> servers() {
    return ProcessHandle.allProcesses()
        .filter(process -> process.info().commandLine().orElse("").endsWith("Server " + HOME))
        .toList();
  }

  /** Under cron's bare environment. */
  @Test
  void lockOfAStatementThatIsGoneDoesNotHoldUpTheNextRun() throws SQLException {
    start("local", "start").end().exits(0);
    String url = start("local", "status", "--json").end().exits(0).json().get("url").asText();
    LeakedLock.leave(
        url, SITE.table(), FOLDER.resolve("local-hive/lib"), SharedHive.newFolder("leak-"));
    TABLE.put(7, SITE.land(7, Event.of(7, 3, 1)));

    // A child that takes as long as hive.txn.timeout fails the test.
    assertThat(start("load", "--json").end().exits(0).each("periods", "rows")).containsExactly("3");
  }

  @Test
  void queryThatFailsToReadAFileDoesNotEmptyTheNextOnes() {
    TestFiles.write(SITE.path("damaged/rows"), "1\n");
    TestFiles.write(SITE.path("damaged/rows.gz"), "not gzip");
    SITE.query(
        "CREATE EXTERNAL TABLE damaged (a int) LOCATION 'file:" + SITE.path("damaged") + "'");

    SITE.run("query", "SELECT sum(a) FROM damaged").exits(4);

    TestFiles.delete(SITE.path("damaged/rows.gz"));
    assertThat(SITE.query("SELECT sum(a) AS total FROM damaged").findValuesAsText("total"))
        .containsExactly("1");
    SITE.query("DROP TABLE damaged");
  }

  private static ChildProcess start(String... args) {
    List<String> command = new ArrayList<>(List.of("./link"));
    command.addAll(List.of(args));
    return new ChildProcess(
        SITE.path(""),
        Map.of("PATH", "/usr/bin:/bin", "LC_ALL", "C", "TZ", "Pacific/Chatham"),
        command);
  }

  @Test
  void clientArchiveHasNoHiveAndLoadsIntoAnother() {
    TestPipeline edge = TestPipeline.create();
    new ChildProcess(
            edge.path(""),
            Map.of(),
            List.of(
                "tar",
                "xzf",
                System.getProperty("restate.archive").replace(".tar.gz", "-client.tar.gz")))
        .end()
        .exits(0);
    Path install =
        edge.path(
            Path.of(System.getProperty("restate.archive"))
                .getFileName()
                .toString()
                .replace(".tar.gz", ""));
    assertThat(install.resolve("local-hive")).doesNotExist();
    List<Event> events = edge.land(0, Event.of(0, 3, 1));
    List<String> load = List.of(install + "/bin/restate", "load");
    new ChildProcess(
            edge.path(""), Map.of("RESTATE_CACHE", "none", "RESTATE_URL", SharedHive.url()), load)
        .end()
        .exits(0);
    edge.expect(Map.of(0, events));
    new ChildProcess(
            edge.path(""),
            Map.of("RESTATE_CACHE", "none"),
            List.of(load.get(0), "query", "SELECT 1"))
        .end()
        .exits(4)
        .says("Set hive.url, or install the full archive");
  }
}
