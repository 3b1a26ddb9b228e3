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
import restate.table.Workspace;

@CommandGroup(CommandGroup.Job.MAINTAIN)
@Command(name = "verify", description = "Proves that the ledger, the archive and Hive agree.")
public final class VerifyCommand implements CliCommand {
  @Option(
      names = PeriodOption.FLAG,
      paramLabel = "P[..Q]",
      description = "Only this period, or this range.")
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
    Workspace workspace = restate.workspace();
    VerifyResult verdict =
        Verify.perform(
            workspace,
            PeriodOption.rangeIfGiven(workspace, processTime),
            deep,
            lockWait,
            restate.extensions());
    output.result(verdict, value -> print(value, output));
    return verdict.failure();
  }

  private static void print(VerifyResult verdict, Output output) {
    for (VerifyResult.Difference found : verdict.differences()) {
      output.line(
          Wording.printable(found.processTime())
              + ": "
              + found.message()
              + "\n  To mend: "
              + found.remedy());
    }
    verdict.notes().forEach(output::line);
    output.line(
        "Checked "
            + Wording.count(verdict.periods(), "period")
            + ", "
            + Wording.count(verdict.rows(), "row")
            + (verdict.deep() ? " one by one" : "")
            + " and "
            + Wording.count(verdict.files(), "archived file")
            + (verdict.differences().isEmpty() ? ": all agree." : "."));
  }
}
