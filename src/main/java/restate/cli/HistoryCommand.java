package restate.cli;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import restate.command.status.History;
import restate.error.Failure;
import restate.error.Wording;
import restate.table.Workspace;

@CommandGroup(CommandGroup.Job.EVERYDAY)
@Command(name = "history", description = "Lists runs and the versions that they made.")
final class HistoryCommand implements CliCommand {
  @Option(
      names = PeriodOption.FLAG,
      paramLabel = "P[..Q]",
      description = "Only this period, or this range.")
  private @Nullable String processTime;

  @Override
  public Optional<Failure> run(Restate restate, Output output) {
    Workspace workspace = restate.workspace();
    output.result(
        History.of(workspace.ledger(), PeriodOption.rangeIfGiven(workspace, processTime)),
        history -> print(history, output));
    return Optional.empty();
  }

  private static void print(History history, Output output) {
    TextTable table = new TextTable("run", "started", "by", "period", "version", "rows", "what");
    for (History.PastRun run : history.runs()) {
      for (History.PastVersion v : run.versions()) {
        String what =
            Wording.label(v.kind())
                + (v.restores() == null ? "" : " to version " + v.restores())
                + ", "
                + Wording.count(v.files().size(), "file")
                + (v.current() ? " (current)" : "");
        table.add(run.run(), run.started(), run.by(), v.processTime(), v.version(), v.rows(), what);
      }
      run.interrupted()
          .forEach(
              p ->
                  table.add(
                      run.run(),
                      run.started(),
                      run.by(),
                      p,
                      "",
                      "",
                      run.command() + ", not committed"));
      run.upkeep().forEach(what -> table.add(run.run(), run.started(), run.by(), "", "", "", what));
      run.sectionLines()
          .forEach(line -> table.add(run.run(), run.started(), run.by(), "", "", "", line));
      run.skipped()
          .forEach(
              f ->
                  table.add(
                      run.run(),
                      run.started(),
                      run.by(),
                      "",
                      "",
                      "",
                      "skip " + f.name() + ": " + f.reason()));
    }
    table.print(output);
    if (history.runs().isEmpty()) {
      output.line("No runs.");
    }
  }
}
