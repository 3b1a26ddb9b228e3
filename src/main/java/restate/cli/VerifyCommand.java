package restate.cli;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import restate.command.verify.Verify;
import restate.command.verify.VerifyResult;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.TableContext;

@CommandGroup(CommandGroup.Job.MAINTAIN)
@Command(
    name = "verify",
    description = {
      "Proves that the ledger, the archive and the table agree.",
      "It compares counts and checksums, looks for clear values of masked fields, and"
          + " checks the rollups and copies. It takes the lock and repairs nothing. For each"
          + " difference it prints the command that does, and exits 6. Until then, wait holds"
          + " the hours that have wrong rows."
    },
    footer = {"restate verify", "restate verify --deep --process-time 2017011201"})
final class VerifyCommand implements CliCommand {
  @Option(
      names = PeriodOption.FLAG,
      paramLabel = "P[..Q]",
      description = "Only this period, or this range, and no rollups or copies.")
  private @Nullable String processTime;

  @Option(
      names = "--deep",
      description = "Also compares the rows themselves with the archived files.")
  private boolean deep;

  @Option(
      names = "--lock-wait",
      paramLabel = "TIME",
      description = "Waits this long for another run.")
  private Duration lockWait = Duration.ZERO;

  @Override
  public Optional<Failure> run(Restate restate, Output output) {
    TableContext table = restate.tableContext();
    VerifyResult result =
        Verify.perform(table, PeriodOption.rangeIfGiven(table, processTime), deep, lockWait);
    output.result(result, value -> print(value, output));
    return result.failure();
  }

  private static void print(VerifyResult result, Output output) {
    for (VerifyResult.Difference found : result.differences()) {
      output.suggestion(
          Wording.printable(found.processTime())
              + ": "
              + found.message()
              + "\n  To mend: "
              + found.remedy());
    }
    result.notes().forEach(output::line);
    output.line(
        "Checked "
            + Wording.count(result.periods(), "period")
            + ", "
            + Wording.count(result.rows(), "row")
            + (result.deep() ? " one by one" : "")
            + " and "
            + Wording.count(result.files(), "archived file")
            + (result.differences().isEmpty() ? ": all agree." : "."));
  }
}
