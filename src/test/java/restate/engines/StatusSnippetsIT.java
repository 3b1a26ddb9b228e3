package restate.engines;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.IcebergBuild;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.testing.ChildProcess;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.Programs;
import restate.testing.SharedHive;
import restate.testing.SparkInstallation;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Opens the default SQLite catalog with the very text that {@code status} prints. */
@Tag("engines")
class StatusSnippetsIT {
  private static final String PRINT_ROWS =
      """
      import base64, json, os
      def spell(value):
          return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)
      print(json.dumps(table.scan().to_arrow().to_pylist(maps_as_pydicts="strict"), default=spell), flush=True)
      os._exit(0)  # Arrow's threads may abort while the interpreter shuts down.
      """;

  /** Finds each package as a file in one folder, so that Spark downloads nothing. */
  private static final String IVY_SETTINGS =
      """
      <ivysettings>
        <settings defaultResolver="folder"/>
        <resolvers>
          <filesystem name="folder">
            <artifact pattern="${ivy.settings.dir}/[organisation].[artifact]-[revision].[ext]"/>
          </filesystem>
        </resolvers>
      </ivysettings>
      """;

  private final TestPipeline site = TestPipeline.onIceberg();

  static String snippet(TestPipeline loaded, String engine) {
    CommandResult status = loaded.ok("status");
    return status.each("open_with", "text").get(status.each("open_with", "engine").indexOf(engine));
  }

  @Test
  void pyIcebergFindsEveryValue() {
    TypedTable table = TypedTable.fillIceberg(site, "timestamp", "partition-by: [country]");
    Path python =
        Programs.install("pyiceberg=0.11.1", "python=3.13", "pyarrow", "sqlalchemy")
            .resolve("bin/python");
    String script = snippet(site, "PyIceberg") + "\n" + PRINT_ROWS;

    JsonNode rows =
        Values.parse(run(Map.of("TZ", "America/Sao_Paulo"), python.toString(), "-c", script));

    // PyIceberg makes a null list of structs an empty one, whoever has written the file.
    rows.valueStream()
        .filter(row -> row.get("id").asInt() == 4)
        .forEach(row -> row.withObject("/nested").putNull("items"));
    table.expect(rows);
  }

  @Test
  void sparkFindsTheRows() {
    Event event = site.land(0, Event.of(0, 1, 1)).get(0);
    site.ok("load");
    Map<String, String> environment =
        Map.of(
            "PATH",
            SparkInstallation.home().resolve("bin") + ":" + System.getenv("PATH"),
            "SPARK_HOME",
            SparkInstallation.home().toString(),
            "SPARK_CONF_DIR",
            sparkSettings().toString(),
            "SPARK_LOCAL_IP",
            "127.0.0.1");

    assertThat(run(environment, "sh", "-c", snippet(site, "Spark")))
        .contains(event.device(), event.play() + "\t" + event.buffer() + "\t" + Event.period(0));
  }

  private static Path sparkSettings() {
    Path folder = SharedHive.newFolder("spark-conf-");
    for (Path jar : SparkInstallation.icebergJars()) {
      String name =
          jar.getFileName()
              .toString()
              .replaceFirst(
                  "^(iceberg.*)\\.jar", "org.apache.iceberg.$1-" + IcebergBuild.version() + ".jar");
      TestFiles.unchecked(() -> Files.createSymbolicLink(folder.resolve(name), jar));
    }
    TestFiles.write(
        folder.resolve("spark-defaults.conf"),
        String.join(
            "\n",
            "spark.jars.ivySettings " + TestFiles.write(folder.resolve("ivy.xml"), IVY_SETTINGS),
            "spark.jars.ivy " + folder.resolve("cache"),
            "spark.ui.enabled false",
            "spark.driver.host 127.0.0.1",
            "spark.driver.extraJavaOptions " + ChildProcess.QUICK_START));
    return folder;
  }

  /** Runs a program in a folder of its own, and returns its output. */
  private static String run(Map<String, String> environment, String... command) {
    ChildProcess program =
        new ChildProcess(SharedHive.newFolder("reader-"), environment, List.of(command));
    try {
      return program.end().exits(0).out();
    } finally {
      program.closeTree();
    }
  }
}
