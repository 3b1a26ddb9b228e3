package restate.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import restate.command.CommandRunner;
import restate.command.expire.Expire;
import restate.command.expire.ExpiryResult;
import restate.error.Wording;
import restate.ledger.RetentionCutoffs;
import restate.report.RunReport;

@CommandGroup(CommandGroup.Job.MAINTAIN)
@Command(
    name = "expire",
    description = {
      "Removes the rows, archived files and rejects that are past retention, for good.",
      "The keys under retention say how long each is kept. On Iceberg, it also drops"
          + " the snapshots that are older than iceberg.keep."
    },
    footer = "restate expire --dry-run")
final class ExpireCommand extends WritingCommand {
  @Override
  protected RunReport perform(Restate restate, CommandRunner runner) {
    return runner.run(Expire.SPEC, Expire::perform);
  }

  @Override
  protected void print(RunReport.Detail detail, boolean dryRun, Output output) {
    ExpiryResult expired = (ExpiryResult) detail;
    RetentionCutoffs cutoffs = expired.floors();
    output.line(
        "Kept: event hours "
            + from(cutoffs.table())
            + ", archived periods "
            + from(cutoffs.archive())
            + ", rejects "
            + from(cutoffs.rejects())
            + ".");
    output.line(
        (dryRun ? "To be removed: " : "Removed: ")
            + Wording.count(expired.rows(), "row")
            + " in "
            + Wording.count(expired.partitions(), "partition")
            + ", "
            + Wording.count(expired.rejectPartitions(), "partition")
            + " of rejects, "
            + (expired.snapshots() == null
                ? ""
                : Wording.count(expired.snapshots(), "old snapshot") + ", ")
            + "and "
            + Wording.count(expired.files(), "file")
            + " of "
            + Wording.count(expired.bytes(), "byte")
            + " in the state folder.");
    if (!expired.spared().isEmpty()) {
      output.line(
          "Spared, for an unfinished run or a standing refusal: "
              + Wording.some(expired.spared())
              + ".");
    }
  }

  private static String from(@Nullable Object floor) {
    return floor == null ? "for good" : "from " + floor;
  }
}
