package restate.testing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import restate.storage.Json;

/** Runs the programs of {@code src/test/peers}, which {@code -Ppeers} builds. */
public final class Peers {
  private Peers() {}

  /** Answers the JSON array that the program writes for each of its queries. */
  @CanIgnoreReturnValue
  public static List<JsonNode> run(Path folder, String program, List<String> args) {
    Path results = folder.resolve(".results-" + UUID.randomUUID());
    try (ChildProcess child =
        new ChildProcess(
            folder,
            Map.of("SPARK_LOCAL_IP", "127.0.0.1", "TZ", "America/Sao_Paulo"),
            command(program, results, args))) {
      CommandResult outcome = child.end();
      assertThat(outcome.status())
          .as(
              outcome
                  .err()
                  .lines()
                  .filter(line -> !line.matches("\\sat .*|.* INFO .*"))
                  .limit(60)
                  .collect(joining("\n")))
          .isZero();
    }
    return TestFiles.read(results)
        .lines()
        .map(line -> TestFiles.unchecked(() -> Json.MAPPER.readTree(line)))
        .toList();
  }

  public static List<String> command(String program, Path results, List<String> args) {
    Path built = Path.of(System.getProperty("restate.install")).resolveSibling("peers");
    List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
    Stream.of(
            "java.nio",
            "java.net",
            "java.lang.invoke",
            "java.util",
            "sun.nio.ch",
            "sun.util.calendar")
        .forEach(opened -> command.add("--add-opens=java.base/" + opened + "=ALL-UNNAMED"));
    // Opening Spark's jars would cost DuckDB a part of its time.
    String jars =
        Splitter.on(':')
            .splitToStream(TestFiles.read(built.resolve("classpath")).strip())
            .filter(jar -> jar.contains("duckdb_jdbc") == program.startsWith("DuckDb"))
            .filter(jar -> !jar.contains("iceberg-spark") || program.contains("Iceberg"))
            .collect(joining(":"));
    command.addAll(
        List.of(
            "-cp",
            built.resolve("classes") + ":" + jars,
            "restate.peers." + program,
            results.toString()));
    command.addAll(args);
    return command;
  }
}
