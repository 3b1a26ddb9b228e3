package restate.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPOutputStream;
import restate.cli.Logging;
import restate.cli.ProcessContext;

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
  private static final String ROWS = "a\t2017-01-11T21:01:43.588Z\t1\t0.5\nbad\n";

  private ClassCacheWarmup() {}

  public static void main(String[] args) throws IOException {
    Path folder = Path.of(args[0]).toAbsolutePath();
    Files.writeString(folder.resolve("restate.yaml"), CONFIGURATION);
    Files.writeString(
        Files.createDirectories(folder.resolve("landing")).resolve("2017011200"), ROWS);
    try (InputStream parquet =
            ClassCacheWarmup.class.getResourceAsStream("/rehearsal/rows.parquet");
        OutputStream json = new GZIPOutputStream(Files.newOutputStream(folder.resolve("json")))) {
      Files.copy(requireNonNull(parquet), folder.resolve("parquet"));
      json.write("{\"event_time\":1484168503,\"share\":0.5}\n".getBytes(UTF_8));
    }

    Logging.start(line -> {}, true, false);
    ProcessContext process = Main.silentProcess(folder);
    run(process, "--version", "load --dry-run", "load --dry-run --route direct --json");
    OfflineLoad.perform(Main.newRestate(process).tableContext());
    run(
        process,
        "status",
        "status --json",
        "history",
        "completeness",
        "load",
        "check landing/2017011200 json parquet");
  }

  private static void run(ProcessContext process, String... commands) {
    for (String command : commands) {
      if (Main.newRestate(process).execute(command.split(" ", -1)) != 0) {
        throw new IllegalStateException("The rehearsal of " + command + " failed");
      }
    }
  }
}
