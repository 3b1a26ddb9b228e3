package restate.benchmark;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.hive.jdbc.HiveConnection;
import restate.local.LocalHive;
import restate.table.hive.sql.HiddenFolders;
import restate.testing.Peers;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** The server, and the ways of loading a folder of files. Each way is timed from start to end. */
final class BenchmarkRunner implements AutoCloseable {
  private static final String KEYS = "event_year, event_month, event_day, event_hour, process_time";
  private static final String COLUMNS =
      "device_id string, event_type string, event_time %s, play_time_ms bigint, buffer_time_ms bigint";

  private final Path root;
  private final LocalHive hive;
  private final String url;
  private int made;

  /** A finished load. Closing it drops its table and deletes its files. */
  final class Loaded implements AutoCloseable {
    final String table = "bench_" + ++made;
    final Path folder = root.resolve(table);
    String rows = table;
    double seconds;

    /** Per partition: its keys, its rows, and a sum over all their values. */
    List<String> contents() {
      return sql(
              "SELECT "
                  + KEYS
                  + ", count(*), sum(hash(device_id, event_type, event_time,"
                  + " play_time_ms, buffer_time_ms)) FROM "
                  + rows
                  + " GROUP BY "
                  + KEYS)
          .stream()
          .sorted()
          .toList();
    }

    long bytes() {
      return Stream.of(
              root.resolve("hive/warehouse/external" + HiddenFolders.READ_ANYWAY).resolve(table),
              folder.resolve("out"))
          .flatMap(place -> TestFiles.files(place).stream())
          .mapToLong(file -> file.toFile().length())
          .sum();
    }

    @Override
    public void close() {
      sql("DROP TABLE IF EXISTS " + table);
      TestFiles.delete(folder);
    }
  }

  BenchmarkRunner(Path root) {
    this.root = root;
    this.hive = new LocalHive(root.resolve("hive"));
    TestFiles.write(hive.home().resolve("settings.properties"), "restate.idle=86400\n");
    Runtime.getRuntime().addShutdownHook(new Thread(hive::stop));
    this.url = hive.start().url().text();
  }

  Path folder(String name) {
    return root.resolve(name);
  }

  /** The side is a route, a peer, or the baseline. The options are for restate's JVM. */
  Loaded load(String side, Path files, String options) {
    return load(side, FeedFormat.TSV, files, options, false);
  }

  Loaded load(String side, FeedFormat format, Path files, String options, boolean rowsRepeat) {
    Loaded loaded = new Loaded();
    loaded.seconds =
        switch (side) {
          case "baseline" -> baseline(loaded, files);
          case "duckdb", "spark" -> peer(side, loaded, format, files);
          default -> {
            new TestPipeline(loaded.folder)
                .named(loaded.table)
                .configure(format.yaml(side, rowsRepeat));
            link(files, file -> loaded.folder.resolve("landing"));
            yield restate(loaded.folder, Map.of("RESTATE_OPTS", options), "load");
          }
        };
    return loaded;
  }

  /** A folder with a configuration, for a table that stays until the benchmark ends. */
  TestPipeline site(String name, String yaml) {
    return new TestPipeline(folder(name))
        .named(name)
        .configure(TestPipeline.COLUMNS + yaml)
        .with("RESTATE_URL", url);
  }

  double restate(Path folder, Map<String, String> environment, String... args) {
    Map<String, String> all = new HashMap<>(Map.of("RESTATE_URL", url));
    all.putAll(environment);
    return launch(folder, all, args);
  }

  /** Times a command of restate that needs no server. */
  static double launch(Path folder, Map<String, String> environment, String... args) {
    List<String> command =
        new ArrayList<>(List.of("sh", System.getProperty("restate.install") + "/bin/restate"));
    command.addAll(List.of(args));
    return process(folder, environment, command);
  }

  @Override
  public void close() {
    hive.stop();
  }

  /** One statement for each period, on one connection, with Hive's default settings. */
  private double baseline(Loaded loaded, Path files) {
    link(files, file -> loaded.folder.resolve(file.getFileName().toString().substring(0, 10)));
    sql(create(loaded.table) + " STORED AS ORC");
    List<String> statements = new ArrayList<>();
    for (Path period :
        TestFiles.files(loaded.folder).stream().map(Path::getParent).distinct().toList()) {
      String text = loaded.table + "_" + period.getFileName();
      sql(
          "CREATE EXTERNAL TABLE "
              + text
              + " ("
              + COLUMNS.replace("%s", "string")
              + ")"
              + " ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' LOCATION 'file:"
              + period
              + "'");
      statements.add(
          "INSERT OVERWRITE TABLE "
              + loaded.table
              + " PARTITION ("
              + KEYS
              + ")"
              + " SELECT device_id, event_type,"
              + " CAST(regexp_replace(regexp_replace(event_time, 'T', ' '), 'Z', '') AS timestamp),"
              + " play_time_ms, buffer_time_ms, substr(event_time, 1, 4), substr(event_time, 6, 2),"
              + " substr(event_time, 9, 2), substr(event_time, 12, 2),"
              + " regexp_extract(input__file__name, '/([0-9]{10})-[^/]*$', 1) FROM "
              + text);
    }
    long start = System.nanoTime();
    sql(statements.toArray(String[]::new));
    return (System.nanoTime() - start) / 1e9;
  }

  /** Hive is told of the partitions afterwards, outside the time, so that they can be compared. */
  private double peer(String name, Loaded loaded, FeedFormat format, Path files) {
    Path out = loaded.folder.resolve("out");
    List<String> command =
        name.equals("duckdb")
            ? Peers.command(
                "DuckDbSql",
                loaded.folder.resolve("results"),
                PeerSql.duckDb(format.duckDbSource(files).orElseThrow(), files, out))
            : Peers.command(
                "SparkSql", loaded.folder.resolve("results"), PeerSql.spark(files, out));
    TestFiles.unchecked(() -> Files.createDirectories(loaded.folder));
    double seconds = process(loaded.folder, Map.of("SPARK_LOCAL_IP", "127.0.0.1"), command);
    String create = create(loaded.table);
    if (name.equals("duckdb")) {
      create =
          "CREATE TABLE "
              + loaded.table
              + " ("
              + COLUMNS.replace("%s", "timestamp")
              + ", process_time string) PARTITIONED BY (hour_number bigint)";
      loaded.rows = PeerSql.withKeys(loaded.table);
    }
    sql(
        create + " STORED AS PARQUET LOCATION 'file:" + out + "'",
        "MSCK REPAIR TABLE " + loaded.table);
    return name.equals("duckdb")
        ? Double.parseDouble(TestFiles.read(loaded.folder.resolve("results")))
        : seconds;
  }

  private static String create(String table) {
    return "CREATE TABLE "
        + table
        + " ("
        + COLUMNS.replace("%s", "timestamp")
        + ")"
        + " PARTITIONED BY ("
        + KEYS.replace(",", " string,")
        + " string)";
  }

  private static void link(Path files, UnaryOperator<Path> folder) {
    for (Path file : TestFiles.files(files)) {
      TestFiles.unchecked(
          () ->
              Files.createLink(
                  Files.createDirectories(folder.apply(file)).resolve(file.getFileName()), file));
    }
  }

  static double process(Path folder, Map<String, String> environment, List<String> command) {
    Path log = folder.resolve("log");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().keySet().removeIf(name -> name.matches("(RESTATE|HADOOP).*"));
    builder.environment().putAll(environment);
    long start = System.nanoTime();
    if (TestFiles.unchecked(() -> builder.start().waitFor()) != 0) {
      throw new IllegalStateException("A command failed. Its output is in " + log);
    }
    return (System.nanoTime() - start) / 1e9;
  }

  /** The rows of whichever statements have any. */
  @CanIgnoreReturnValue
  List<String> sql(String... statements) {
    List<String> found = new ArrayList<>();
    try (Connection connection = new HiveConnection(url, new Properties());
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        if (statement.execute(sql)) {
          ResultSet rows = statement.getResultSet();
          while (rows.next()) {
            StringJoiner row = new StringJoiner(" ");
            for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
              row.add(rows.getString(column));
            }
            found.add(row.toString());
          }
        }
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    return found;
  }
}
