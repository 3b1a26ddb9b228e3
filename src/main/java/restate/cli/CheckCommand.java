package restate.cli;

import com.google.common.base.Ascii;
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
import restate.model.AddedColumns;
import restate.storage.Json;

@CommandGroup(CommandGroup.Job.SET_UP)
@Command(
    name = "check",
    description = {
      "Reads files as a load would, and reports on them without loading.",
      "It shows each file's period, format, first rows, rejects and event hours, and"
          + " exits 3 if a load would refuse one. It judges each file alone, so it leaves out"
          + " expect and the duplicates between files. It needs no server and takes no lock."
    },
    footer = {
      "restate check sample-data/landing",
      "restate check --rows sample-data/landing/2017011201-00001.txt"
    })
final class CheckCommand implements CliCommand {
  private static final int LONGEST_ROW = 400;

  @Parameters(
      paramLabel = "PATH",
      arity = "1..*",
      description = "Files or folders, as paths or Hadoop URIs.")
  private List<String> files = new ArrayList<>();

  @Option(names = "--rows", description = "Prints the rows as JSON lines, in place of the report.")
  private boolean rows;

  @Override
  public Optional<Failure> run(Restate restate, Output output) {
    List<Address> addresses = files.stream().map(file -> restate.address("PATH", file)).toList();
    if (!rows) {
      CheckResult findings = Check.files(restate.tableContext(), addresses, Optional.empty());
      output.result(findings, value -> print(value, output));
      return findings.failure();
    }

    CheckResult findings =
        Check.files(
            restate.tableContext(),
            addresses,
            Optional.of(row -> output.stream().print(Json.text(row) + "\n")));
    for (CheckResult.FileFindings file : findings.files()) {
      if (file.rejected() > 0
          || file.duplicates() > 0
          || !file.absentColumns().isEmpty()
          || !file.addedColumns().isEmpty()
          || !file.warnings().isEmpty()) {
        report(file, false).forEach(output::remark);
      }
    }
    return findings.failure();
  }

  private static void print(CheckResult findings, Output output) {
    findings.files().forEach(file -> report(file, true).forEach(output::line));
    if (findings.files().isEmpty()) {
      output.line("There are no files to check.");
    }
  }

  private static List<String> report(CheckResult.FileFindings file, boolean withRows) {
    if (file.format() == null && file.refusal() == null) {
      return List.of(Wording.printable(file.file()) + ": " + String.join("; ", file.warnings()));
    }
    List<String> lines = new ArrayList<>();
    lines.add(
        Wording.printable(file.file())
            + ": "
            + Objects.requireNonNullElse(file.format(), "not read to its end"));
    lines.add(
        "  "
            + (file.processTime() == null
                ? "no period in its name"
                : "period " + file.processTime())
            + ", "
            + Wording.count(file.rows(), "row")
            + ", "
            + Wording.number(file.rejected())
            + " rejected, "
            + (file.dropped() > 0 ? Wording.number(file.dropped()) + " dropped, " : "")
            + Wording.count(file.eventHours().size(), "event hour")
            + (file.eventHours().isEmpty()
                ? ""
                : " from " + file.eventHours().firstKey() + " to " + file.eventHours().lastKey()));
    if (file.duplicates() > 0) {
      lines.add(
          "  unique leaves out "
              + DuplicateCounts.describe(file.duplicates(), file.differing(), file.deletes()));
    }
    if (!file.partitions().isEmpty()) {
      lines.add(
          "  "
              + Wording.count(file.partitions().size(), "partition")
              + ": "
              + Wording.some(file.partitions()));
    }
    if (withRows) {
      file.firstRows().stream()
          .map(row -> Ascii.truncate(Json.text(row), LONGEST_ROW, "..."))
          .forEach(row -> lines.add("  " + Wording.printable(row)));
    }
    if (!file.absentColumns().isEmpty()) {
      lines.add(
          "  no field for " + Wording.some(file.absentColumns()) + ", which is null in every row");
    }
    if (!file.addedColumns().isEmpty()) {
      lines.add("  a load would add " + new AddedColumns(file.addedColumns()));
    }
    file.warnings().forEach(warning -> lines.add("  " + warning));
    file.rejects().forEach(reject -> lines.add("  line " + reject.line() + ": " + reject.reason()));
    return lines;
  }
}
