package restate.benchmark;

import static com.google.common.base.Preconditions.checkState;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import restate.testing.Database;
import restate.testing.Postgres;
import restate.testing.TestPipeline;

/** Exports a million windows with a small heap, beside psql copying the same rows from a file. */
record ExportBenchmark(BenchmarkRunner bench, int runs, PrintWriter out) {
  private static final Map<String, String> SMALL_HEAP =
      Map.of("RESTATE_OPTS", "-Xmx512m", "DB_PASSWORD", Database.PASSWORD);

  void run() {
    Timings timings = new Timings("1,000,000 windows to PostgreSQL, with -Xmx512m");
    try (Postgres postgres = new Postgres(true)) {
      TestPipeline site =
          bench.site(
              "served",
              "route: direct\nrollups: {plays: {window: fixed 1h, by: [device_id], early: none, measures: {n: count(*), ms: sum(play_time_ms)}, export: "
                  + postgres.export("plays", "")
                  + "}}");
      Path folder = site.path("");
      BenchmarkData.period(site.path("landing"), 0, 4, 1_000_000, 24);
      bench.restate(folder, SMALL_HEAP, "load");
      psql(postgres, folder, "\\copy plays TO 'rows.tsv'");
      postgres.sql("CREATE TABLE copied (LIKE plays INCLUDING ALL)");
      for (int round = 0; round < runs; round++) {
        settle(postgres, "TRUNCATE copied");
        timings.add(
            "psql, into an empty table", psql(postgres, folder, "\\copy copied FROM 'rows.tsv'"));
        settle(postgres, "DROP TABLE plays");
        timings.add("restate, a new table", bench.restate(folder, SMALL_HEAP, "export", "sync"));
        settle(postgres, "UPDATE copied SET n = n + 1", "VACUUM FULL copied");
        timings.add(
            "psql, DELETE and \\copy",
            psql(postgres, folder, "DELETE FROM copied", "\\copy copied FROM 'rows.tsv'"));
        settle(postgres, "UPDATE plays SET n = n + 1", "VACUUM FULL plays");
        timings.add(
            "restate, every row changed", bench.restate(folder, SMALL_HEAP, "export", "sync"));
        timings.add("restate, no row changed", bench.restate(folder, SMALL_HEAP, "export", "sync"));
      }
      checkState(
          postgres.sql("SELECT count(*) FROM plays NATURAL JOIN copied").equals(List.of("1000000")),
          "The tables differ");
    }
    timings.print(out);
  }

  private static void settle(Postgres postgres, String... statements) {
    Stream.concat(Stream.of(statements), Stream.of("CHECKPOINT")).forEach(postgres::sql);
  }

  private static double psql(Postgres postgres, Path folder, String... statements) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Postgres.programs().orElseThrow().resolve("psql").toString(),
                "-X1",
                "-v",
                "ON_ERROR_STOP=1",
                "-U",
                "etl",
                postgres.url().replace("jdbc:", "")));
    Stream.of(statements).forEach(statement -> command.addAll(List.of("-c", statement)));
    return BenchmarkRunner.process(folder, Map.of("PGPASSWORD", Database.PASSWORD), command);
  }
}
