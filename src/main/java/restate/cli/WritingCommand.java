package restate.cli;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import picocli.CommandLine.Option;
import restate.command.CommandRunner;
import restate.error.Failure;
import restate.error.Wording;
import restate.model.EventHour;
import restate.report.PeriodResult;
import restate.report.RunReport;

/** The flags and the output of every command that changes something. */
public abstract class WritingCommand implements CliCommand {
  @Option(names = "--dry-run", description = "Prints the plan and any SQL, and changes nothing.")
  private boolean dryRun;

  @Option(
      names = "--lock-wait",
      paramLabel = "TIME",
      description = "Waits this long for another run, as in 10m.")
  private Duration lockWait = Duration.ZERO;

  protected abstract RunReport perform(
      Restate restate, CommandRunner pipeline, CommandRunner.Mode mode);

  /** For the commands whose report has a detail. */
  protected void print(RunReport.Detail detail, boolean preview, Output output) {}

  @Override
  public final Optional<Failure> run(Restate restate, Output output) {
    RunReport report =
        perform(restate, restate.pipeline(), new CommandRunner.Mode(dryRun, lockWait));
    output.result(report.summary(), summary -> print(summary, report.failure().isEmpty(), output));
    return report.failure();
  }

  private void print(RunReport.Summary summary, boolean succeeded, Output output) {
    summary.sql().forEach(statement -> output.line(statement + ";\n"));
    TextTable periods =
        new TextTable("period", "outcome", "rows before", "rows after", "rejected", "version");
    TextTable files = new TextTable("file", "from", "records");
    for (PeriodResult period : summary.periods()) {
      periods.add(
          period.processTime(),
          TextTable.label(period.outcome()) + (period.recovered() ? " (recovered)" : ""),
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
    long expired = summary.periods().stream().mapToLong(PeriodResult::expired).sum();
    if (expired > 0) {
      output.line("Left out, as past retention: " + Wording.count(expired, "row") + ".");
    }
    summary
        .rollups()
        .forEach(
            rollup ->
                output.line(
                    "Rollup "
                        + rollup.name()
                        + ": "
                        + Wording.count(rollup.panes(), "pane")
                        + (rollup.leftOut() == 0
                            ? "."
                            : ", and "
                                + Wording.count(rollup.leftOut(), "row")
                                + " left out as too late.")));
    if (summary.delta() != null) {
      printDelta(summary.delta(), summary.dryRun(), output);
    }
    if (summary.detail() != null) {
      print(summary.detail(), summary.dryRun(), output);
    }
    printLastLine(summary, succeeded, output);
  }

  private static void printDelta(RunReport.DeltaResult delta, boolean dryRun, Output output) {
    delta
        .differences()
        .forEach(
            found -> output.line(Wording.printable(found.file() + " is " + found.fault() + ".")));
    String state =
        !delta.committed()
            ? " is level with the table, at version " + delta.version()
            : dryRun
                ? " would get version "
                    + (delta.version() + 1)
                    + (delta.periods().isEmpty() ? "" : ", with " + Wording.some(delta.periods()))
                : " is at version "
                    + delta.version()
                    + ", which adds "
                    + Wording.count(delta.filesAdded(), "file")
                    + " and removes "
                    + Wording.number(delta.filesRemoved());
    output.line(
        "The Delta copy"
            + state
            + "."
            + (delta.filesDeleted() == 0
                ? ""
                : (dryRun ? " Would delete " : " Deleted ")
                    + Wording.count(delta.filesDeleted(), "file")
                    + " that no version needs."));
  }

  private static void printLastLine(RunReport.Summary summary, boolean succeeded, Output output) {
    List<EventHour> hours = summary.changedEventHours();
    if (summary.dryRun()) {
      output.line("Dry run: nothing was changed.");
    } else if (summary.detail() != null) {
      return;
    } else if (summary.run() != null && (succeeded || !hours.isEmpty())) {
      output.line(
          "Run "
              + summary.run()
              + (hours.isEmpty()
                  ? " changed no rows."
                  : " changed "
                      + Wording.count(hours.size(), "event hour")
                      + ": "
                      + Wording.some(hours)
                      + "."));
    } else if (succeeded && summary.delta() == null && summary.periods().isEmpty()) {
      output.line("Nothing to do.");
    }
  }
}
