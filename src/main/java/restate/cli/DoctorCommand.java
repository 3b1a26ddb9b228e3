package restate.cli;

import java.util.Locale;
import java.util.Optional;
import picocli.CommandLine.Command;
import restate.command.doctor.Doctor;
import restate.error.Failure;
import restate.error.Wording;
import restate.report.Diagnosis;

@CommandGroup(CommandGroup.Job.SET_UP)
@Command(
    name = "doctor",
    description = {
      "Tests the folders, the connection, the table and its copies.",
      "It prints what to do about each fault, such as the command that grants a missing"
          + " right in HDFS, and then exits 6."
    },
    footer = "restate doctor")
final class DoctorCommand implements CliCommand {
  @Override
  public Optional<Failure> run(Restate restate, Output output) {
    Diagnosis diagnosis = Doctor.examine(restate.tableContext());
    output.result(diagnosis, value -> value.checks().forEach(finding -> print(finding, output)));
    return diagnosis.failure();
  }

  private static void print(Diagnosis.Finding finding, Output output) {
    String start =
        String.format(Locale.ROOT, "%-8s %-8s ", Wording.label(finding.result()), finding.check());
    output.line(start + finding.message().replace("\n", "\n" + " ".repeat(start.length())));
  }
}
