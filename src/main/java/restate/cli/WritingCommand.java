package restate.cli;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import restate.command.CommandRunner;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.TableContext;
import restate.model.EventHour;
import restate.model.TableName;
import restate.report.PeriodResult;
import restate.report.RunReport;

/** The base class of writing commands, with the flags and the output that they share. */
public abstract class WritingCommand implements CliCommand {

  @Option(
      names = "--dry-run",
      description = "Prints the plan, with its SQL or Iceberg commits, and changes nothing.")
  private boolean dryRun;

  @Option(
      names = "--lock-wait",
      paramLabel = "TIME",
      description =
          "Waits this long for another run to release the lock, as in 10m. Default: exits 5 at once.")
  private Duration lockWait = Duration.ZERO;

  @Option(
      names = "--reason",
      paramLabel = "TEXT",
      description = "Says why, for whoever reads the history.")
  private @Nullable String reason;

  record TableReport(TableName table, @JsonUnwrapped RunReport.Summary summary) {}

  /** Returns the reason, or fails because this command or flag needs one. */
  @CanIgnoreReturnValue
  protected final String requireReason(String needing) {
    if (reason == null) {
      throw new Failure(
          ErrorCode.USAGE,
          needing + " needs --reason TEXT. Say why, for whoever reads the history.");
    }
    return reason;
  }

  /** Returns true if the command's own flags make it a dry run. */
  protected boolean impliesDryRun() {
    return false;
  }

  /** Returns true if the configuration may be a folder, with a file for each table. */
  boolean takesManyTables() {
    return false;
  }

  protected abstract RunReport perform(Restate restate, CommandRunner runner);

  /** Prints the report's detail. Commands whose report has one override this. */
  protected void print(RunReport.Detail detail, boolean wasDryRun, Output output) {}

  @Override
  public final Optional<Failure> run(Restate restate, Output output) {
    if (reason != null && reason.isBlank()) {
      throw new Failure(
          ErrorCode.USAGE, "--reason is empty. Say why, for whoever reads the history.");
    }
    return runChecked(restate, output);
  }

  /** Returns true if the flags ask for a dry run, or for a wait for the lock. */
  final boolean isDryOrWaiting() {
    return dryRun || !lockWait.isZero();
  }

  Optional<Failure> runChecked(Restate restate, Output output) {
    Optional<Fleet> fleet = takesManyTables() ? restate.fleet() : Optional.empty();
    if (fleet.isPresent()) {
      return runAll(fleet.get(), restate, output);
    }
    RunReport report = runOn(restate, restate.tableContext(), lockWait);
    output.result(report.summary(), summary -> print(summary, report.failure().isEmpty(), output));
    return report.failure();
  }

  private RunReport runOn(Restate restate, TableContext table, Duration wait) {
    return perform(restate, runner(table, wait));
  }

  final CommandRunner runner(TableContext table, Duration wait) {
    return new CommandRunner(table, dryRun || impliesDryRun(), wait, Optional.ofNullable(reason));
  }

  /**
   * The tables whose locks are held are waited for only after all the others have had their turn.
   */
  private Optional<Failure> runAll(Fleet fleet, Restate restate, Output output) {
    Map<String, TableReport> reports = new HashMap<>();
    Function<Duration, Fleet.Turn> waiting =
        wait ->
            file -> {
              TableContext table = restate.tableContext();
              RunReport report = runOn(restate, table, wait);
              reports.put(file, new TableReport(table.settings().name(), report.summary()));
              printTurn(file, table.settings().name(), report, output);
              return report.failure();
            };
    NavigableMap<String, Failure> failures =
        fleet.takeTurns(fleet.files(), waiting.apply(Duration.ZERO));
    if (!lockWait.isZero() && !restate.isCancelled()) {
      List<String> locked =
          List.copyOf(
              Maps.filterValues(failures, failure -> failure.code() == ErrorCode.LOCKED).keySet());
      locked.forEach(failures::remove);
      failures.putAll(fleet.takeTurns(locked, waiting.apply(lockWait)));
    }
    List<ObjectNode> tables = new ArrayList<>();
    for (String file : fleet.files()) {
      tables.add(
          Output.ofTable(
              file,
              Optional.ofNullable(reports.get(file)),
              Optional.ofNullable(failures.get(file))));
    }
    output.result(Map.of("tables", tables), printed -> {});
    return Fleet.worstOf(failures);
  }

  /** Prints the report of one run among several, under a heading. */
  final void printTurn(String file, TableName table, RunReport report, Output output) {
    String heading = table + " (" + Wording.printable(file) + "):";
    output.result(
        report.summary(),
        summary -> {
          output.line(heading + (report.failure().isPresent() ? " failed" : ""));
          print(summary, report.failure().isEmpty(), output);
          output.flush();
        });
  }

  private void print(RunReport.Summary summary, boolean succeeded, Output output) {
    summary.sql().forEach(statement -> output.line(statement + ";\n"));
    TextTable periods =
        new TextTable("period", "outcome", "rows before", "rows after", "rejected", "version");
    TextTable files = new TextTable("file", "from", "records");
    for (PeriodResult period : summary.periods()) {
      periods.add(
          period.processTime(),
          Wording.label(period.outcome()) + (period.recovered() ? " (recovered)" : ""),
          period.rowsBefore(),
          period.rows(),
          period.rejected(),
          Objects.<Object>requireNonNullElse(period.version(), ""));
      if (summary.dryRun()
          || Set.of(PeriodResult.Outcome.REPROCESSED, PeriodResult.Outcome.ROLLED_BACK)
              .contains(period.outcome())) {
        period.files().forEach(file -> files.add(file.name(), file.source(), file.records()));
      }
    }
    files.print(output);
    periods.print(output);
    summary
        .pending()
        .forEach(
            f -> output.line(Wording.printable("Pending: " + f.file() + " (" + f.reason() + ")")));
    summary.skipped().forEach(file -> output.line("Set aside: " + Wording.printable(file.name())));
    long dropped = summary.periods().stream().mapToLong(PeriodResult::dropped).sum();
    long duplicates = summary.periods().stream().mapToLong(PeriodResult::duplicates).sum();
    long differing = summary.periods().stream().mapToLong(PeriodResult::differing).sum();
    long deletes = summary.periods().stream().mapToLong(PeriodResult::deletes).sum();
    if (dropped + duplicates > 0) {
      output.line(
          "Left out: "
              + Wording.count(dropped, "dropped record")
              + " and "
              + DuplicateCounts.describe(duplicates, differing, deletes)
              + ".");
    }
    long erased = summary.periods().stream().mapToLong(PeriodResult::erased).sum();
    if (erased > 0 && summary.detail() == null) {
      output.line("Left out, as erased: " + Wording.count(erased, "record") + ".");
    }
    long expired = summary.periods().stream().mapToLong(PeriodResult::expired).sum();
    if (expired > 0) {
      output.line("Left out, as past retention: " + Wording.count(expired, "row") + ".");
    }
    if (summary.truncatedTimes() > 0) {
      output.line(
          "Truncated to microseconds: " + Wording.count(summary.truncatedTimes(), "time") + ".");
    }
    summary.sectionLines().forEach(output::line);
    if (summary.detail() != null) {
      print(summary.detail(), summary.dryRun(), output);
    }
    printLastLine(summary, succeeded, output);
  }

  private static void printLastLine(RunReport.Summary summary, boolean succeeded, Output output) {
    List<EventHour> hours = summary.changedEventHours();
    if (summary.dryRun()) {
      output.line("Dry run: nothing was changed.");
    } else if (summary.detail() != null) {
      return;
    } else if (summary.run() != null && (succeeded || !hours.isEmpty())) {
      String changed =
          hours.isEmpty()
              ? "no rows"
              : Wording.count(hours.size(), "event hour") + ": " + Wording.some(hours);
      output.line("Run " + summary.run() + " changed " + changed + ".");
    } else if (succeeded && summary.sectionLines().isEmpty() && summary.periods().isEmpty()) {
      output.line("Nothing to do.");
    }
  }
}
