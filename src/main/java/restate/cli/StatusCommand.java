package restate.cli;

import com.google.common.base.Strings;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import restate.command.status.SmallFiles;
import restate.command.status.Status;
import restate.command.status.StatusCollector;
import restate.error.Failure;
import restate.error.Wording;

@CommandGroup(CommandGroup.Job.EVERYDAY)
@Command(
    name = "status",
    description = "Shows periods, gaps, waiting files and the next command to run.")
final class StatusCommand implements CliCommand {
  private static final int LINES_SHOWN = 24;

  @Option(
      names = "--max-age",
      paramLabel = "TIME",
      description = "Exits 6 if the newest period ended longer ago than this, as in 2h.")
  private @Nullable Duration maxAge;

  @Option(names = "--all", description = "Lists every period and file, not only the newest.")
  private boolean all;

  @Override
  public Optional<Failure> run(Restate restate, Output output) {
    Status status = StatusCollector.of(restate.workspace(), restate.extensions());
    output.result(status, value -> print(value, output));
    return Optional.ofNullable(maxAge).flatMap(status::olderThan);
  }

  private void print(Status status, Output output) {
    output.line(
        status.table()
            + ": "
            + Wording.count(status.rows(), "row")
            + " in "
            + Wording.count(status.periods().size(), "period"));
    TextTable periods =
        new TextTable("period", "rows", "rejected", "event hours", "files", "version", "run");
    newest(status.periods(), "period", output)
        .forEach(
            p ->
                periods.add(
                    p.processTime(),
                    p.rows(),
                    p.rejected(),
                    p.eventHours(),
                    p.files(),
                    p.version(),
                    p.run()));
    periods.print(output);
    if (!status.gaps().isEmpty()) {
      output.line("Gaps: " + Wording.some(status.gapRanges()));
    }
    if (!status.unfinished().isEmpty()) {
      output.line("Being changed, or interrupted: " + Wording.some(status.unfinished()));
    }
    status.unfinishedUpkeep().forEach(kind -> output.line("Under way, or interrupted: " + kind));
    printLeftOut(status, output);
    status.sectionLines().forEach(output::line);
    SmallFiles small = status.smallFiles();
    if (small != null) {
      output.line(
          "Small files: about "
              + Wording.number(small.files())
              + ", or "
              + small.perEventHour()
              + " to an event hour, which slows queries. "
              + small.advice());
    }
    TextTable files = new TextTable("file", "state", "why");
    newest(status.files(), "file", output)
        .forEach(
            f ->
                files.add(
                    f.file(),
                    f.state(),
                    Strings.nullToEmpty(f.reason()).lines().findFirst().orElse("")));
    files.print(output);
    status.next().stream().limit(LINES_SHOWN).forEach(command -> output.line("Next: " + command));
    if (status.next().isEmpty()) {
      output.line("Nothing to do.");
    }
  }

  private static void printLeftOut(Status status, Output output) {
    if (status.floors().table() != null) {
      output.line(
          "Expired: "
              + Wording.count(status.expired(), "row")
              + " before event hour "
              + status.floors().table());
    }
    if (status.dropped() + status.duplicates() > 0) {
      output.line(
          "Left out: "
              + Wording.count(status.dropped(), "dropped record")
              + " and "
              + Wording.count(status.duplicates(), "duplicate")
              + ".");
    }
    if (status.stale() > 0) {
      output.line(
          "Last read with other settings: "
              + Wording.count(status.stale(), "period")
              + ". To apply today's: restate reprocess --stale");
    }
  }

  private <T> List<T> newest(List<T> items, String noun, Output output) {
    int hidden = all ? 0 : Math.max(items.size() - LINES_SHOWN, 0);
    if (hidden > 0) {
      output.line("(--all shows " + Wording.count(hidden, "earlier " + noun) + ")");
    }
    return items.subList(hidden, items.size());
  }
}
