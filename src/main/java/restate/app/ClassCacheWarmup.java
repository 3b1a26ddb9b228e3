package restate.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.stream.LongStream;
import java.util.zip.GZIPOutputStream;
import restate.cli.Logging;
import restate.cli.ProcessContext;
import restate.ledger.Ledger;
import restate.table.hive.client.DriverClasses;

/**
 * Runs the usual commands, without a server, in the folder named by its one argument. The launcher
 * runs it once, to learn which classes to cache for faster starts.
 */
public final class ClassCacheWarmup {
  private static final String CONFIGURATION =
      """
      table: rehearsal
      landing: landing
      columns: {name: string, event_time: timestamp, count: bigint, share: double}
      source: {max-rejects: 1, settle: 0s}
      """;
  private static final String OWN_CATALOG =
      """
      layout: iceberg
      iceberg: {catalog: {type: jdbc, uri: "jdbc:sqlite:catalog.db", warehouse: lake}}
      """;
  private static final String WITH_EXPRESSIONS =
      """
      table: computed
      landing: landing
      columns:
        name: string
        event_time: timestamp
        count: bigint
        share: double
        part:
          type: decimal(9,2)
          sql: CASE WHEN count IN (1, 2) AND share > 0.5 THEN round(count * 1.5 / 3, 2) ELSE 0 END
        label:
          type: string
          sql: >-
            concat(upper(coalesce(trim(name), '')), substr(md5(name), 1, 2), split_part(name, '-', 1),
            regexp_extract(name, '(.)'), nvl(get_json_object(name, '$.a'), ''), try_cast(name AS int))
        day:
          type: date
          sql: to_date(from_utc_timestamp(event_time + INTERVAL 1 HOUR, 'Europe/Paris'))
      source: {max-rejects: 1, drop: [{sql: "name LIKE 'x%' OR count IS NULL"}]}
      """;
  private static final String ROW = "a\t2017-01-11T21:01:43.588Z\t1\t0.5\n";

  /** With this many event hours, some rows also go through an ORC file, as those for Hive do. */
  private static final int HOURS = 34;

  private static final int ENTRIES_FOR_A_CHECKPOINT = 60;

  private ClassCacheWarmup() {}

  public static void main(String[] args) throws IOException {
    Path folder = Path.of(args[0]).toAbsolutePath();
    NativeLibraries.copyTo(folder.resolve("native"));
    Preloading.learnLedgerTypes();
    Files.writeString(folder.resolve("restate.yaml"), CONFIGURATION);
    Path landing = Files.createDirectories(folder.resolve("landing"));
    String hours =
        LongStream.range(0, HOURS)
            .mapToObj(
                hour ->
                    "b\t"
                        + Instant.parse("2017-01-10T00:00:00Z").plus(hour, ChronoUnit.HOURS)
                        + "\t2\t1\n")
            .collect(joining());
    Files.writeString(landing.resolve("2017011200"), ROW + hours + "bad\n");
    try (InputStream parquet =
            ClassCacheWarmup.class.getResourceAsStream("/rehearsal/rows.parquet");
        OutputStream json = new GZIPOutputStream(Files.newOutputStream(folder.resolve("json")))) {
      Files.copy(requireNonNull(parquet), folder.resolve("parquet"));
      json.write("{\"event_time\":1484168503,\"share\":0.5}\n".getBytes(UTF_8));
    }

    Logging.start(line -> {}, true, false);
    System.setProperty("restate.estimates", folder.resolve("estimates").toString());
    ProcessContext process = Main.silentProcess(folder);
    run(process, "--version", "load --dry-run", "load --dry-run --route direct --json");
    DriverClasses.loadAll();

    Files.writeString(folder.resolve("restate.yaml"), CONFIGURATION + "layout: iceberg");
    run(process, "load");
    Files.writeString(landing.resolve("2017011200-2"), ROW.replace("a", "c"));
    run(process, "load", "reprocess --process-time 2017011200");
    Ledger ledger = Main.newRestate(process).tableContext().ledgers().open();
    Collections.nCopies(ENTRIES_FOR_A_CHECKPOINT, ledger.binding().orElseThrow())
        .forEach(ledger::append);
    ledger.writeCheckpointIfDue();
    run(
        process,
        "status",
        "status --json",
        "validate",
        "history",
        "verify",
        "completeness",
        "completeness",
        "load",
        "check landing/2017011200 json parquet");

    Files.writeString(folder.resolve("restate.yaml"), WITH_EXPRESSIONS + OWN_CATALOG);
    run(process, "check landing/2017011200");
  }

  private static void run(ProcessContext process, String... commands) {
    for (String command : commands) {
      if (Main.newRestate(process).execute(command.split(" ", -1)) != 0) {
        throw new IllegalStateException("The rehearsal of " + command + " failed");
      }
    }
  }
}
