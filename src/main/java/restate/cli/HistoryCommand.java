package restate.cli;

import com.google.common.base.Strings;
import com.google.common.collect.Iterables;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import restate.command.status.History;
import restate.command.status.HourChanges;
import restate.config.Configuration;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.TableContext;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.model.Grain;

@CommandGroup(CommandGroup.Job.READ)
@Command(
    name = "history",
    description = {
      "Lists runs and the versions that they made.",
      "It shows who ran each and why, and on Iceberg each version's snapshot. It needs"
          + " no server and takes no lock."
    },
    footer = {
      "restate history --process-time 2017011201",
      "restate history --event-time 2017011122"
    })
final class HistoryCommand implements CliCommand {
  @Option(
      names = PeriodOption.FLAG,
      paramLabel = "P[..Q]",
      description = "Only this period, or this range.")
  private @Nullable String processTime;

  @Option(
      names = "--event-time",
      paramLabel = "H",
      description = "Shows this event hour's rows after each run that changed them.")
  private @Nullable String eventTime;

  @Override
  public Optional<Failure> run(Restate restate, Output output) {
    TableContext table = restate.tableContext();
    // Before this flag took an hour it named the event-time column, which history has no use for.
    if (eventTime != null && eventTime.matches("[0-9].*")) {
      if (processTime != null) {
        throw new Failure(ErrorCode.USAGE, "Pass --event-time or --process-time, not both.");
      }
      Ledger ledger = table.ledgers().open();
      Grain grain =
          ledger
              .binding()
              .map(Entry.Bound::grain)
              .or(() -> table.settings().grain())
              .orElse(Grain.HOUR);
      output.result(
          HourChanges.of(ledger, Configuration.flag("--event-time", eventTime, grain::hour)),
          hour -> print(hour, output));
      return Optional.empty();
    }
    output.result(
        History.of(table.ledgers().open(), PeriodOption.rangeIfGiven(table, processTime)),
        history -> print(history, output));
    return Optional.empty();
  }

  private static void print(HourChanges.HourHistory hour, Output output) {
    TextTable table =
        new TextTable("run", "started", "by", "command", "period", "change", "rows", "reason");
    for (HourChanges.HourRun run : hour.runs()) {
      long rows = run.rowsBefore();
      String reason = Strings.nullToEmpty(run.reason());
      for (HourChanges.HourPeriod period : run.periods()) {
        rows += period.rows() - period.rowsBefore();
        String change =
            Wording.label(period.kind())
                + ": "
                + Wording.number(period.rowsBefore())
                + " to "
                + Wording.number(period.rows());
        table.add(
            run.run(),
            run.started(),
            run.by(),
            run.command(),
            period.processTime(),
            change,
            rows,
            reason);
      }
      if (run.periods().isEmpty()) {
        table.add(
            run.run(), run.started(), run.by(), run.command(), "", "expired", run.rows(), reason);
      }
    }
    table.print(output);
    output.line(
        "Event hour " + hour.eventHour() + " has " + Wording.count(hour.rows(), "row") + ".");
  }

  private static void print(History history, Output output) {
    TextTable table = new TextTable("run", "started", "by", "period", "version", "rows", "what");
    for (History.PastRun run : history.runs()) {
      for (History.PastVersion v : run.versions()) {
        table.add(
            run.run(),
            run.started(),
            run.by(),
            v.processTime(),
            v.version(),
            v.rows(),
            describe(v));
      }
      BiConsumer<Object, String> remark =
          (period, what) -> table.add(run.run(), run.started(), run.by(), period, "", "", what);
      run.interrupted().forEach(period -> remark.accept(period, run.command() + ", not committed"));
      if (run.reason() != null && run.skipped().isEmpty()) {
        remark.accept("", "reason: " + run.reason());
      }
      Iterables.concat(run.upkeep(), run.sectionLines()).forEach(line -> remark.accept("", line));
      run.skipped()
          .forEach(file -> remark.accept("", "skip " + file.name() + ": " + file.reason()));
    }
    table.print(output);
    if (history.runs().isEmpty()) {
      output.line("No runs.");
    }
  }

  private static String describe(History.PastVersion version) {
    return Wording.label(version.kind())
        + (version.restores() == null ? "" : " to version " + version.restores())
        + ", "
        + Wording.count(version.files().size(), "file")
        + (version.snapshot() == null ? "" : ", snapshot " + version.snapshot())
        + (version.current() ? " (current)" : "");
  }
}
