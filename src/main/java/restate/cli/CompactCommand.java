package restate.cli;

import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import restate.command.CommandRunner;
import restate.command.compact.Compact;
import restate.error.Wording;
import restate.report.RunReport;
import restate.table.CompactionResult;

@CommandGroup(CommandGroup.Job.MAINTAIN)
@Command(
    name = "compact",
    description = "Merges small files. No row changes.",
    footer = "restate compact")
final class CompactCommand extends WritingCommand {
  @Option(
      names = "--wait",
      paramLabel = "TIME",
      arity = "0..1",
      fallbackValue = "1h",
      description =
          "On an acid table, waits until the files are merged and the old ones removed, for 1h or this long.")
  private @Nullable Duration wait;

  @Option(
      names = "--all",
      description =
          "Also looks at what has not changed since the last compact. On layout: files and iceberg, also takes the partitions that the watermark has not passed.")
  private boolean all;

  @Override
  protected RunReport perform(Restate restate, CommandRunner runner) {
    RunReport report = runner.run(Compact.SPEC, context -> Compact.perform(context, all));
    if (wait != null) {
      Compact.await(runner.tableContext(), report, wait);
    }
    return report;
  }

  @Override
  protected void print(RunReport.Detail detail, boolean dryRun, Output output) {
    CompactionResult done = (CompactionResult) detail;
    boolean usual = done.partitions().stream().allMatch(CompactionResult.Part::hasUsualKeys);
    TextTable table =
        new TextTable(
            usual ? "event hour" : "partition", "period", "files before", "files after", "state");
    for (CompactionResult.Part part : done.partitions()) {
      table.add(
          usual
              ? Objects.toString(part.eventHour())
              : Wording.printable(part.partition().replaceFirst("/process_time=.*", "")),
          Objects.toString(part.processTime(), "all"),
          part.filesBefore(),
          Objects.<Object>requireNonNullElse(part.filesAfter(), ""),
          part.state());
    }
    table.print(output);
    String before =
        Wording.count(done.partitions().size(), "partition")
            + ": "
            + Wording.count(done.filesBefore(), "file");
    Long after = done.filesAfter();
    if (done.partitions().isEmpty()) {
      output.line("No partition that is due has small files to merge.");
    } else if (after != null) {
      output.line(before + " before, and " + Wording.number(after) + " now.");
    } else {
      output.line(
          before
              + (dryRun ? "." : ". Hive merges them in the background; --wait sees it through."));
    }
  }
}
