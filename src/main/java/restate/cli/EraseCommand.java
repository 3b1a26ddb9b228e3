package restate.cli;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import restate.command.CommandRunner;
import restate.command.erase.Erase;
import restate.command.erase.ErasureReceipt;
import restate.command.erase.ErasureRequest;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.report.RunReport;
import restate.storage.Location;

@CommandGroup(CommandGroup.Job.REPAIR)
@Command(
    name = "erase",
    description = {
      "Removes a person's records from everything that restate keeps, for good.",
      "Later records with these values are left out too. It prints a receipt that holds"
          + " no value, and exits 6 while anything remains. It needs --reason."
    },
    footer = {
      "restate erase --column device_id --value device-7 --reason 'request 1042'",
      "restate erase --column device_id --values-file ids.txt --dry-run"
    })
final class EraseCommand extends WritingCommand {
  @Option(
      names = "--column",
      paramLabel = "C",
      description = "The column that identifies the person. It must hold text or whole numbers.")
  private @Nullable String column;

  @Option(
      names = "--value",
      paramLabel = "V",
      arity = "1..*",
      description = "The values to erase. Other users of this machine can see them.")
  private List<String> values = new ArrayList<>();

  @Option(
      names = "--values-file",
      paramLabel = "FILE",
      description = "A UTF-8 file with one value on each line, and at most 1,000,000 of them.")
  private @Nullable String valuesFile;

  @Option(
      names = "--ignore-case",
      description = "Erases the values in upper, lower and mixed case, now and when they arrive.")
  private boolean ignoreCase;

  @Option(names = "--exact", description = "Keeps the records that have a value in another case.")
  private boolean exact;

  @Option(
      names = "--again",
      description = "Looks again for every value erased so far, as after restoring archived files.")
  private boolean again;

  @Option(
      names = "--wait",
      paramLabel = "TIME",
      arity = "0..1",
      fallbackValue = "1h",
      description = "How long to wait for the compaction of an acid table. Default: 1h.")
  private Duration wait = Duration.ofHours(1);

  @Override
  protected RunReport perform(Restate restate, CommandRunner runner) {
    if (again != (column == null) || (again && (valuesFile != null || !values.isEmpty()))) {
      throw new Failure(
          ErrorCode.USAGE,
          "Pass --column C with --value V or --values-file FILE, or else only --again.");
    }
    if ((ignoreCase && exact) || (again && (ignoreCase || exact))) {
      throw new Failure(ErrorCode.USAGE, "Pass at most one of --ignore-case, --exact and --again.");
    }
    if (!runner.dryRun()) {
      requireReason("erase cannot be undone, so it");
    }
    Optional<Location> file =
        Optional.ofNullable(valuesFile)
            .map(text -> runner.tableContext().open(restate.address("--values-file", text)));
    Optional<ErasureRequest> request =
        Optional.ofNullable(column).map(name -> ErasureRequest.of(name, values, file, cases()));

    Erase erase = new Erase();
    RunReport report =
        runner
            .mapReason(text -> request.map(given -> given.redact(text)).orElse(text))
            .run(Erase.SPEC.choosingFiles(!again), context -> erase.execute(context, request));
    erase.conclude(runner.tableContext(), report, wait);
    return report;
  }

  @Override
  protected void print(RunReport.Detail detail, boolean dryRun, Output output) {
    ErasureReceipt receipt = ((ErasureReceipt.Detail) detail).erasure();
    output.line(
        (dryRun ? "To be erased" : "Erased")
            + (again
                ? ""
                : " for "
                    + Wording.count(receipt.values(), "value")
                    + " of "
                    + Wording.printable(receipt.column()))
            + ": "
            + Wording.count(receipt.rows(), "row")
            + " of the table, and "
            + Wording.count(receipt.records(), "record")
            + " in "
            + Wording.count(receipt.files(), "archived file")
            + (receipt.periods().isEmpty()
                ? "."
                : ", in " + Wording.some(receipt.periods()) + "."));
    String deleted = (dryRun ? "To be deleted" : "Deleted") + " from the archive, since ";
    for (String name : receipt.filesDeleted()) {
      output.line(deleted + "it cannot be searched: " + Wording.printable(name));
    }
    for (String name : receipt.partsDeleted()) {
      String parts = "the parts of " + Wording.printable(name) + " that were never loaded";
      output.line(deleted + "they cannot be searched: " + parts);
    }
    for (String name : receipt.landingFiles()) {
      output.line("Still in landing, for its producer to remove: " + Wording.printable(name));
    }
    if (dryRun) {
      receipt.remains().forEach(left -> output.line("Would remain: " + left.line()));
    }
  }

  private ErasureRequest.Case cases() {
    return ignoreCase
        ? ErasureRequest.Case.IGNORE
        : exact ? ErasureRequest.Case.EXACT : ErasureRequest.Case.ASK;
  }
}
