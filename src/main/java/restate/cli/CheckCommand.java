package restate.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import restate.command.check.Check;
import restate.command.check.CheckResult;
import restate.config.Address;
import restate.error.Failure;
import restate.error.Wording;
import restate.storage.Json;

@CommandGroup(CommandGroup.Job.SET_UP)
@Command(
    name = "check",
    description = "Reads files as a load would, without Hive, and reports on them.")
final class CheckCommand implements CliCommand {
  @Parameters(paramLabel = "FILE", arity = "1..*", description = "Paths or Hadoop URIs.")
  private List<String> files = new ArrayList<>();

  @Option(names = "--rows", description = "Prints the rows as JSON lines, in place of the report.")
  private boolean rows;

  @Override
  public Optional<Failure> run(Restate restate, Output output) {
    List<Address> addresses = files.stream().map(file -> restate.address("FILE", file)).toList();
    if (!rows) {
      CheckResult findings = Check.files(restate.workspace(), addresses, Optional.empty());
      output.result(
          findings, value -> value.files().forEach(file -> report(file).forEach(output::line)));
      return findings.failure();
    }

    CheckResult findings =
        Check.files(
            restate.workspace(),
            addresses,
            Optional.of(row -> output.stream().print(Json.text(row) + "\n")));
    findings.files().stream()
        .filter(
            file ->
                file.rejected() > 0
                    || !file.absentColumns().isEmpty()
                    || !file.warnings().isEmpty())
        .forEach(file -> report(file).forEach(output::remark));
    return findings.failure();
  }

  private static List<String> report(CheckResult.FileFindings file) {
    List<String> lines = new ArrayList<>();
    lines.add(
        Wording.printable(file.file())
            + ": "
            + Objects.requireNonNullElse(file.format(), "not read to its end"));
    lines.add(
        "  "
            + Wording.count(file.rows(), "row")
            + ", "
            + Wording.number(file.rejected())
            + " rejected, "
            + Wording.count(file.eventHours().size(), "event hour")
            + (file.eventHours().isEmpty()
                ? ""
                : " from " + file.eventHours().firstKey() + " to " + file.eventHours().lastKey()));
    if (!file.absentColumns().isEmpty()) {
      lines.add(
          "  no field for " + Wording.some(file.absentColumns()) + ", which is null in every row");
    }
    file.warnings().forEach(warning -> lines.add("  " + warning));
    file.rejects().forEach(reject -> lines.add("  line " + reject.line() + ": " + reject.reason()));
    return lines;
  }
}
