package restate.benchmark;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import restate.error.Wording;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Times the first load of a period into an Iceberg table, with and without computed columns. */
record ExpressionBenchmark(Path root, int runs, PrintWriter out) {
  private static final String PLAIN =
      """
      layout: iceberg
      iceberg: {catalog: {type: jdbc, uri: 'jdbc:sqlite:catalog.db', warehouse: lake}}
      columns:
        device_id: string
        event_type: string
        event_time: timestamp
        play_time_ms: bigint
        buffer_time_ms: bigint
      """;
  private static final String COMPUTED =
      """
        seconds: {type: "decimal(10,3)", sql: "(play_time_ms + buffer_time_ms) / 1000"}
        action: {type: string, sql: "lower(coalesce(event_type, 'unknown'))"}
        stall: {type: string, sql: "CASE WHEN buffer_time_ms > 30000 THEN 'long' ELSE 'short' END"}
        shard: {type: string, sql: "substr(device_id, 1, 2)"}
        local_day: {type: date, sql: "to_date(from_utc_timestamp(event_time, 'Europe/Paris'))"}
      """;

  void run(int mostRows) {
    for (int rows : List.of(10_000, mostRows)) {
      Timings timings = new Timings("Iceberg, loading " + Wording.count(rows, "row"));
      Path files = BenchmarkData.period(root.resolve("rows-" + rows), 0, 4, rows, 24);
      // The first round also makes the cache of classes.
      for (int round = rows == mostRows ? 1 : 0; round <= runs; round++) {
        double plain = load(files, PLAIN);
        double computed = load(files, PLAIN + COMPUTED);
        if (round > 0) {
          timings.add("no expression", plain);
          timings.add("five expressions", computed);
        }
      }
      timings.print(out);
    }
  }

  private double load(Path files, String yaml) {
    TestFiles.delete(root.resolve("site"));
    TestPipeline site = new TestPipeline(root.resolve("site")).configure(yaml);
    TestFiles.copy(files, site.path("landing"));
    return BenchmarkRunner.launch(site.path(""), Map.of(), "load");
  }
}
