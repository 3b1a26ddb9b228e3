package restate.testing;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedAction;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.security.UserGroupInformation;
import restate.app.InstalledExtensions;
import restate.app.InstalledTables;
import restate.cli.ProcessContext;
import restate.cli.Restate;
import restate.config.Configuration;
import restate.extension.Extensions;
import restate.extension.Follower;
import restate.ledger.Ledger;
import restate.model.TableName;
import restate.platform.Platform;
import restate.report.Progress;
import restate.report.RunReport;
import restate.storage.HadoopStorage;
import restate.storage.Login;
import restate.storage.TableFolders;
import restate.table.ClaimPolicy;
import restate.table.EventTable;
import restate.table.TableAccess;
import restate.table.TableKind;
import restate.testing.memory.MemoryCatalog;
import restate.testing.memory.MemoryData;

/** A folder with a configuration and a table of its own, driven as an operator would. */
public final class TestPipeline {
  public static final String COLUMNS =
      "columns: {device_id: string, event_type: string, event_time: timestamp, play_time_ms: bigint,"
          + " buffer_time_ms: bigint}\n";

  private final Path folder;
  private final Map<String, String> environment = new HashMap<>();
  private String table = "t_" + UUID.randomUUID().toString().substring(0, 8);
  private Clock clock = Clock.systemUTC();
  private UserGroupInformation user;
  private MemoryCatalog memory;
  private boolean isIceberg;
  private Extensions extensions = InstalledExtensions.ALL;

  /** Without a server, until one is set. */
  public TestPipeline(Path folder) {
    this.folder = folder;
    TestFiles.unchecked(() -> Files.createDirectories(folder.resolve("landing")));
    configure(COLUMNS);
  }

  /** On a table in memory, which needs no server. */
  public static TestPipeline inMemory() {
    return inMemory(new MemoryCatalog());
  }

  /** On another table of this catalog. */
  public static TestPipeline inMemory(MemoryCatalog catalog) {
    return inMemory(SharedHive.newFolder("site-"), catalog);
  }

  public static TestPipeline inMemory(Path folder, MemoryCatalog catalog) {
    TestPipeline pipeline = new TestPipeline(folder);
    pipeline.memory = catalog;
    return pipeline;
  }

  /** On an Iceberg table in a SQLite catalog of its own, unless its configuration names another. */
  public static TestPipeline onIceberg() {
    return onIceberg(SharedHive.newFolder("home-").toString());
  }

  private static TestPipeline onIceberg(String home) {
    TestPipeline pipeline =
        new TestPipeline(SharedHive.newFolder("site-")).with("RESTATE_HOME", home);
    pipeline.isIceberg = true;
    return pipeline.configure(COLUMNS);
  }

  /** Returns a new site whose tables are kept where this one's are. */
  public TestPipeline neighbour() {
    if (isIceberg) {
      return onIceberg(environment.get("RESTATE_HOME"));
    }
    return memory == null ? on(environment.get("RESTATE_URL")) : inMemory(memory);
  }

  /** On the shared server. */
  public static TestPipeline create() {
    return on(SharedHive.url());
  }

  public static TestPipeline on(String url) {
    return new TestPipeline(SharedHive.newFolder("site-")).with("RESTATE_URL", url);
  }

  @CanIgnoreReturnValue
  public TestPipeline with(String variable, String value) {
    environment.put(variable, value);
    return this;
  }

  @CanIgnoreReturnValue
  public TestPipeline named(String name) {
    table = name;
    return configure(COLUMNS);
  }

  @CanIgnoreReturnValue
  public TestPipeline at(String time) {
    clock = Clock.fixed(Instant.parse(time), ZoneOffset.UTC);
    return this;
  }

  /**
   * Has this follower called after those of the installed extensions. It replaces an earlier one.
   */
  @CanIgnoreReturnValue
  public TestPipeline followedBy(Follower follower) {
    extensions =
        new Extensions(
            Stream.concat(
                    InstalledExtensions.ALL.all().stream(),
                    Stream.of(new FollowerExtension(follower)))
                .toList());
    return this;
  }

  /** Runs its commands as this Hadoop user. */
  @CanIgnoreReturnValue
  public TestPipeline as(String name) {
    user = UserGroupInformation.createRemoteUser(name);
    return with("HADOOP_USER_NAME", name);
  }

  /** Writes the configuration: this text, after the table and any folder that it does not set. */
  @CanIgnoreReturnValue
  public TestPipeline configure(String yaml) {
    String folders =
        Stream.of("landing", "state")
            .filter(key -> yaml.lines().noneMatch(line -> line.startsWith(key + ":")))
            .filter(key -> !key.equals("landing") || !yaml.startsWith("mirror:"))
            .map(key -> key + ": " + key + "\n")
            .collect(joining());
    String layout = isIceberg && !yaml.contains("layout:") ? "layout: iceberg\n" : "";
    TestFiles.write(
        path("restate.yaml"), "table: " + table + "\n" + layout + folders + yaml + "\n");
    return this;
  }

  public String table() {
    return table;
  }

  public Path path(String relative) {
    return folder.resolve(relative);
  }

  @CanIgnoreReturnValue
  public Path land(String name, String text) {
    return TestFiles.write(path("landing/" + name), text);
  }

  /** Lands the first file of the period that many hours after 2017011200. */
  @CanIgnoreReturnValue
  public List<Event> land(int index, List<Event> events) {
    land(Event.period(index) + "-1.txt", Event.tsv(events));
    return events;
  }

  public void backUpState() {
    TestFiles.delete(path("backup"));
    TestFiles.copy(path("state"), path("backup"));
  }

  public void restoreState() {
    TestFiles.delete(path("state"));
    TestFiles.copy(path("backup"), path("state"));
  }

  /** Runs a command in this JVM. */
  public CommandResult run(String... args) {
    return run((step, subject) -> {}, args);
  }

  public CommandResult run(Progress progress, String... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    PrivilegedAction<Integer> command = () -> newRestate(out, err, progress).execute(args);
    int status = user == null ? command.run() : user.doAs(command);
    return new CommandResult(status, out.toString(), err.toString());
  }

  /** Returns the program, for a test that has to stop it from another thread. */
  public Restate newRestate(StringWriter out, StringWriter err, Progress progress) {
    return new Restate(
        new ProcessContext(
            environment, folder, new PrintWriter(out), new PrintWriter(err), clock, progress),
        extensions,
        kinds());
  }

  /** Runs a command that must succeed, with {@code --json}. */
  @CanIgnoreReturnValue
  public CommandResult ok(String... args) {
    return json(args).exits(0);
  }

  public CommandResult json(String... args) {
    return run(Stream.concat(Stream.of(args), Stream.of("--json")).toArray(String[]::new));
  }

  /** Starts a command in a process of its own, through the installed launcher. */
  public ChildProcess start(String... args) {
    return startUnder("", args);
  }

  /** The same, after a shell command such as {@code ulimit}. */
  public ChildProcess startUnder(String shell, String... args) {
    List<String> command =
        new ArrayList<>(
            List.of(
                "sh",
                "-c",
                shell + "\nexec sh \"$@\"",
                "sh",
                System.getProperty("restate.install") + "/bin/restate"));
    command.addAll(List.of(args));
    return new ChildProcess(folder, environment, command);
  }

  /** Runs a statement, in which {@code $T} stands for the table. */
  @CanIgnoreReturnValue
  public JsonNode query(String sql) {
    return inspector().query(sql);
  }

  /** Opens the configured Iceberg catalog. */
  public IcebergSite iceberg() {
    return new IcebergSite(TestSettings.read(folder, environment).icebergCatalog().orElseThrow());
  }

  /** Returns the folder of the table, or of the one whose name has this suffix. */
  public Path tableFolder(String suffix) {
    return inspector().folder(suffix);
  }

  /** The files under the table's folder that hold rows, whether a partition has them or not. */
  public List<Path> dataFiles() {
    return TestFiles.files(tableFolder("").resolve(isIceberg ? "data" : "")).stream()
        .filter(file -> !file.getFileName().toString().matches("[._].*"))
        .filter(
            file ->
                !file.toString().contains(".hive-staging") && !file.toString().contains("/_tmp"))
        .toList();
  }

  /** What Hive's statistics say, added up over the partitions. */
  public long rowCountStatistic() {
    return query("DESCRIBE FORMATTED $T")
        .valueStream()
        .filter(row -> row.get("data_type").asText().strip().equals("numRows"))
        .map(row -> Long.parseLong(row.get("comment").asText().strip()))
        .findFirst()
        .orElseThrow();
  }

  /** Opens the table as a command would, without taking the lock. */
  public EventTable openTable(ClaimPolicy claim, RunReport report, Runnable lockCheck) {
    Configuration configuration = TestSettings.read(folder, environment);
    Login login = new Login(configuration.hive());
    TableFolders folders =
        new TableFolders(configuration.table(), new HadoopStorage(login::ensure));
    Ledger ledger = Ledger.open(folders.state(), InstalledExtensions.ALL.ledgers());
    return kinds().stream()
        .filter(kind -> kind.serves(configuration))
        .findFirst()
        .orElseThrow()
        .catalog(configuration, login)
        .open(
            new TableAccess(
                folders, Platform.system(clock), ledger, claim, report, lockCheck, true));
  }

  private TableInspector inspector() {
    return isIceberg ? new TableInspector.ByIceberg(this) : new TableInspector.BySql(this);
  }

  private List<TableKind> kinds() {
    return memory == null ? InstalledTables.all() : List.of(memory);
  }

  boolean isInMemory() {
    return memory != null;
  }

  public MemoryCatalog memory() {
    return requireNonNull(memory, "the table is not in memory");
  }

  /** Returns the table in memory, which a test may change as if by hand. */
  public MemoryData data() {
    return requireNonNull(
        memory().tables().get(TableName.parse(table)), "the table does not exist");
  }

  public boolean tableExists() {
    return inspector().exists();
  }

  public List<String> partitions() {
    return inspector().partitions();
  }

  /**
   * Checks that the table holds exactly these events, by period. With the usual keys, each must be
   * in its hour's partition.
   */
  public void expect(Map<Integer, List<Event>> periods) {
    List<String> wanted = new ArrayList<>();
    periods.forEach(
        (index, events) ->
            events.forEach(e -> wanted.add(Event.period(index) + " " + e.hour() + " " + e)));
    assertThat(query("SELECT * FROM $T").valueStream().map(Event::describe).sorted())
        .containsExactlyElementsOf(wanted.stream().sorted().toList());
  }
}
