package restate.engines;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import restate.storage.Json;
import restate.testing.ChildProcess;
import restate.testing.SharedHive;
import restate.testing.SparkInstallation;
import restate.testing.TestFiles;

/** One local Spark, which takes statements until it is closed. */
final class Spark implements AutoCloseable {
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(10);

  private final ChildProcess process;
  private final Socket connection;
  private final BufferedReader answers;

  /** A query, with the default zone of Spark's JVM and the zone of its session. */
  record Query(String sql, String jvmZone, String sessionZone) {}

  /** Starts it with these settings, besides those for small data on loopback. */
  Spark(Map<String, String> own) {
    Map<String, String> settings = new TreeMap<>(own);
    settings.put("spark.master", "local[1]");
    settings.put("spark.ui.enabled", "false");
    settings.put("spark.sql.shuffle.partitions", "1");
    settings.put("spark.driver.host", "127.0.0.1");
    settings.put("spark.driver.extraJavaOptions", ChildProcess.QUICK_START);
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      process =
          new ChildProcess(
              SharedHive.newFolder("spark-"),
              Map.of("SPARK_LOCAL_IP", "127.0.0.1", "LC_ALL", "C.UTF-8"),
              List.of(
                  SparkInstallation.python().toString(),
                  Path.of("src/test/resources/engines/spark_sql.py").toAbsolutePath().toString(),
                  Integer.toString(server.getLocalPort()),
                  Json.text(settings)));
      server.setSoTimeout((int) LONGEST_WAIT.toMillis());
      connection = server.accept();
      connection.setSoTimeout((int) LONGEST_WAIT.toMillis());
      answers = new BufferedReader(new InputStreamReader(connection.getInputStream(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Starts one that reads Hive's tables, with the settings that the docs give. */
  static Spark onHive(String metastore) {
    String jars = "file://" + System.getProperty("restate.install");
    return new Spark(
        Map.of(
            "spark.sql.catalogImplementation", "hive",
            "spark.sql.sources.partitionColumnTypeInference.enabled", "false",
            "spark.hadoop.hive.metastore.uris", metastore,
            // Spark's own client calls a method that the metastore of Hive 4.0.1 no longer has.
            "spark.sql.hive.metastore.version", "4.0.1",
            "spark.sql.hive.metastore.jars", "path",
            "spark.sql.hive.metastore.jars.path",
                jars + "/local-hive/lib/*.jar," + jars + "/lib/*.jar"));
  }

  /** Returns the rows as an array of JSON objects, or else the error as text. */
  JsonNode query(Query query) {
    String answer =
        TestFiles.unchecked(
            () -> {
              connection.getOutputStream().write((Json.text(query) + "\n").getBytes(UTF_8));
              return answers.readLine();
            });
    assertThat(answer).as(process::output).isNotNull();
    return Values.parse(answer);
  }

  @Override
  public void close() {
    process.closeTree();
    try {
      connection.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
