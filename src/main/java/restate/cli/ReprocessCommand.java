package restate.cli;

import com.google.common.collect.Iterables;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import restate.command.CommandRunner;
import restate.command.load.DiffResult;
import restate.command.load.Reprocess;
import restate.command.load.RowDiff;
import restate.command.load.Sweep;
import restate.config.Address;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.RunContext;
import restate.model.PeriodRange;
import restate.report.RunReport;
import restate.storage.Json;

@CommandGroup(CommandGroup.Job.REPAIR)
@Command(
    name = "reprocess",
    description = {
      "Replaces the rows of a period, after a corrected file or a changed setting.",
      "It starts from the period's archived files, adds new landing files, swaps in"
          + " changed ones, and reads them all with today's configuration. The old rows stay"
          + " until the new ones are ready, and rollback brings them back."
    },
    footer = {
      "restate reprocess --process-time 2017011201 --from sample-data/correction --diff",
      "restate reprocess --process-time 2017011201 --from sample-data/correction",
      "restate reprocess --stale"
    })
final class ReprocessCommand extends WritingCommand {
  private static final int HOURS_WITH_SAMPLES = 10;

  @Option(names = PeriodOption.FLAG, paramLabel = "P[..Q]", description = "The period, or range.")
  private @Nullable String processTime;

  @Option(
      names = "--all",
      description = "Every period, from the archive alone. Run it again to go on where it stopped.")
  private boolean all;

  @Option(
      names = "--stale",
      description = "The periods that were last read with other settings, from the archive alone.")
  private boolean stale;

  @Option(
      names = "--from",
      paramLabel = "DIR",
      description =
          "Takes corrected files from this folder instead of from landing. Later runs leave"
              + " the correction in place.")
  private @Nullable String from;

  @Option(
      names = "--missing",
      paramLabel = "keep|drop",
      description =
          "Needed if the folder has only some of the period's loaded files: keep takes the"
              + " others from the archive, and drop removes their rows.")
  private Reprocess.@Nullable Missing missing;

  @Option(
      names = "--empty",
      description = "Leaves the period without rows: withdraws it, or closes a gap.")
  private boolean empty;

  @Option(
      names = "--diff",
      description = "Shows the rows that would be added and removed, and changes nothing.")
  private boolean diff;

  @Option(
      names = "--force",
      description =
          "Accepts a file that is only the beginning of the loaded one, and all that load"
              + " --force accepts. It needs --reason.")
  private boolean force;

  private boolean comparedAll;

  @Override
  protected boolean impliesDryRun() {
    return diff;
  }

  @Override
  protected RunReport perform(Restate restate, CommandRunner runner) {
    checkFlags();
    Optional<PeriodRange> range = PeriodOption.rangeIfGiven(runner.tableContext(), processTime);
    // A diff is most wanted for a period that has been refused.
    boolean forced = force || diff;
    Optional<Address> folder =
        Optional.ofNullable(from).map(text -> restate.address("--from", text));
    Consumer<RunContext> work =
        context -> {
          if (all) {
            Sweep.all(context, forced);
          } else if (stale) {
            Sweep.stale(context, range, forced);
          } else {
            Reprocess.perform(
                context,
                new Reprocess.Request(
                    range.orElseThrow(), folder, Optional.ofNullable(missing), empty, forced));
          }
        };
    RunReport report =
        runner.run(
            Reprocess.SPEC.forcing(force), diff ? context -> RowDiff.of(context, work) : work);
    comparedAll = report.failure().isEmpty();
    return report;
  }

  @Override
  protected void print(RunReport.Detail detail, boolean wasDryRun, Output output) {
    List<DiffResult.HourDiff> hours = ((DiffResult) detail).diff();
    TextTable table = new TextTable("event hour", "added", "removed");
    hours.forEach(hour -> table.add(hour.eventHour(), hour.added(), hour.removed()));
    table.print(output);
    for (DiffResult.HourDiff hour : Iterables.limit(hours, HOURS_WITH_SAMPLES)) {
      output.line("In " + hour.eventHour() + ", for example:");
      hour.removedSample().forEach(row -> output.line("- " + Wording.printable(Json.text(row))));
      hour.addedSample().forEach(row -> output.line("+ " + Wording.printable(Json.text(row))));
    }
    if (hours.isEmpty() && comparedAll) {
      output.line("No row would change.");
    }
  }

  private void checkFlags() {
    if (!all && !stale && processTime == null) {
      throw new Failure(
          ErrorCode.USAGE, "Missing required option: --process-time P, or else --all or --stale.");
    }
    if (all && (stale || processTime != null)) {
      throw new Failure(
          ErrorCode.USAGE,
          "--all is every period, so it cannot go with --stale or --process-time.");
    }
    if (empty && (from != null || missing != null)) {
      throw new Failure(
          ErrorCode.USAGE, "--empty reads no files, so it cannot go with --from or --missing.");
    }
    checkSweepFlags();
    if (force) {
      requireReason("--force");
    }
  }

  private void checkSweepFlags() {
    if ((all || stale) && (empty || from != null || missing != null)) {
      throw new Failure(
          ErrorCode.USAGE,
          "--all and --stale keep every file, so they cannot go with --from, --missing or --empty.");
    }
  }
}
