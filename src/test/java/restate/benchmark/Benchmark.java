package restate.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import restate.storage.Workers;
import restate.testing.TestFiles;

/** Runs each side of each piece of work in turn, and prints medians and ratios. */
@Command(name = "benchmark", mixinStandardHelpOptions = true)
public final class Benchmark implements Runnable {
  private static final int DUCKDB_ROWS = 20_000_000;
  private static final int USUAL_ROWS = 5_000_000;

  @Parameters(description = "${COMPLETION-CANDIDATES}. Default: all.")
  private List<Work> works = new ArrayList<>();

  @Option(names = "--runs", description = "Of each side. Default: 3.")
  private int runs = 3;

  @Option(names = "--rows", description = "Default: 20000000 for duckdb, or else 5000000.")
  private @Nullable Integer rows;

  @Option(
      names = "--heap",
      description = "Of restate, such as 512m, in duckdb, commands and inputs.")
  private @Nullable String heap;

  @Option(names = "--tables", split = ",", description = "${COMPLETION-CANDIDATES}. Default: all.")
  private List<TableChoice> tables = List.of(TableChoice.values());

  @Option(
      names = "--formats",
      split = ",",
      description = "Of duckdb: tsv, csv, tsv_gzip, json_gzip, nested_json_gzip, parquet.")
  private List<FeedFormat> formats =
      List.of(
          FeedFormat.TSV,
          FeedFormat.CSV,
          FeedFormat.TSV_GZIP,
          FeedFormat.JSON_GZIP,
          FeedFormat.PARQUET);

  @Option(names = "--loads", description = "Of age and watch. Default: 10000.")
  private int loads = 10_000;

  @Option(names = "--seed", description = "Of the first feed in senders. Default: 7000.")
  private long seed = 7_000;

  private final PrintWriter out = new PrintWriter(System.out, true, UTF_8);

  private enum Work {
    DUCKDB,
    HIVEQL,
    BACKFILL,
    ICEBERG,
    COMMANDS,
    INPUTS,
    EXPRESSIONS,
    CHANGES,
    ROLLUPS,
    LEDGER,
    FLEET,
    WATCH,
    IDLE,
    AGE,
    STRAGGLER,
    PARTITIONS,
    LAYOUTS,
    EXPORT,
    CONVERT,
    SENDERS
  }

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Benchmark()).setCaseInsensitiveEnumValuesAllowed(true).execute(args));
  }

  @Override
  public void run() {
    Path root = Path.of(System.getProperty("restate.install")).resolveSibling("benchmark");
    Inputs inputs = new Inputs(root.resolveSibling("benchmark-inputs"));
    TestFiles.delete(root);
    out.println(Workers.COUNT + " cores, Java " + Runtime.version());
    try (BenchmarkRunner bench =
        new BenchmarkRunner(root, inputs, heap == null ? "" : "-Xmx" + heap)) {
      // The first command of a build makes the cache of classes.
      bench.restate(bench.site(TableChoice.ICEBERG, ""), "--version");
      for (Work work : works.isEmpty() ? List.of(Work.values()) : works) {
        run(work, bench, requireNonNullElse(rows, work == Work.DUCKDB ? DUCKDB_ROWS : USUAL_ROWS));
      }
    }
    TestFiles.delete(root);
  }

  private void run(Work work, BenchmarkRunner bench, int size) {
    Path folder = bench.folder(bench.newName());
    switch (work) {
      case DUCKDB ->
          formats.forEach(
              format -> new DuckDbBenchmark(bench, runs, out).run(format, size, tables));
      case HIVEQL -> new HiveQlBenchmark(bench, runs, out).period(size);
      case BACKFILL -> new HiveQlBenchmark(bench, runs, out).backfill();
      case ICEBERG -> new IcebergBenchmark(folder, runs, out).run(size);
      case COMMANDS ->
          tables.forEach(table -> new CommandBenchmark(bench, runs, out).run(size, table));
      case INPUTS -> new InputBenchmark(bench, runs, out).run(size);
      case EXPRESSIONS -> new ExpressionBenchmark(folder, runs, out).run(size);
      case CHANGES -> new KeepLastBenchmark(folder, runs, out).run();
      case ROLLUPS -> new FeatureBenchmarks(bench, runs, out).rollups();
      case LEDGER -> new IdleBenchmarks(bench, runs, out).ledger();
      case FLEET -> new IdleBenchmarks(bench, runs, out).fleet();
      case WATCH -> new WatchBenchmark(folder, out).busy(loads);
      case IDLE -> new WatchBenchmark(folder, out).idle();
      case AGE -> new AgeBenchmark(folder, out).run(loads);
      case STRAGGLER -> new StragglerBenchmark(bench, runs, out).run();
      case PARTITIONS -> new FeatureBenchmarks(bench, runs, out).partitions();
      case LAYOUTS -> new FeatureBenchmarks(bench, runs, out).layouts();
      case EXPORT -> new ExportBenchmark(bench, runs, out).run();
      case CONVERT -> new FeatureBenchmarks(bench, runs, out).convert();
      case SENDERS -> new SendersBenchmark(folder, runs, out).run(seed);
    }
    TestFiles.delete(folder);
  }
}
