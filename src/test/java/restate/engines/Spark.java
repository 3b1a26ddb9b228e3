package restate.engines;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import restate.storage.Json;
import restate.testing.ChildProcess;
import restate.testing.Programs;
import restate.testing.SharedHive;
import restate.testing.TestFiles;

/** Runs queries in one local Spark, with the settings that the docs give. */
final class Spark {
  /** A query, with the default zone of Spark's JVM and the zone of its session. */
  record Query(String sql, String jvmZone, String sessionZone) {}

  private Spark() {}

  /** Returns each query's rows as an array of JSON objects, or else its error as text. */
  static List<JsonNode> run(String metastore, List<Query> queries) {
    Path installed = Programs.install("pyspark=4.1.2", "python=3.11");
    Path folder = SharedHive.newFolder("spark-");
    TestFiles.write(
        folder.resolve("request"),
        Json.text(Map.of("settings", settings(metastore), "queries", queries)));
    List<String> command =
        List.of(
            installed.resolve("bin/python").toString(),
            Path.of("src/test/resources/engines/spark_sql.py").toAbsolutePath().toString(),
            "request",
            "results");
    ChildProcess spark =
        new ChildProcess(
            folder, Map.of("SPARK_LOCAL_IP", "127.0.0.1", "LC_ALL", "C.UTF-8"), command);
    try {
      spark.end().exits(0);
    } finally {
      spark.closeTree();
    }
    return TestFiles.read(folder.resolve("results")).lines().map(Values::parse).toList();
  }

  private static Map<String, String> settings(String metastore) {
    String jars = "file://" + System.getProperty("restate.install");
    return Map.of(
        "spark.master", "local[1]",
        "spark.ui.enabled", "false",
        "spark.sql.sources.partitionColumnTypeInference.enabled", "false",
        "spark.driver.host", "127.0.0.1",
        "spark.driver.extraJavaOptions", ChildProcess.QUICK_START,
        "spark.hadoop.hive.metastore.uris", metastore,
        // Spark's own client calls a method that the metastore of Hive 4.0.1 no longer has.
        "spark.sql.hive.metastore.version", "4.0.1",
        "spark.sql.hive.metastore.jars", "path",
        "spark.sql.hive.metastore.jars.path",
            jars + "/local-hive/lib/*.jar," + jars + "/lib/*.jar");
  }
}
