package restate.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import restate.command.Application;
import restate.command.validate.Validation;
import restate.command.validate.ValidationResult;
import restate.config.ConfigurationSchema;
import restate.config.YamlFiles;
import restate.error.Failure;
import restate.error.Wording;
import restate.format.catalog.Formats;

@CommandGroup(CommandGroup.Job.SET_UP)
@Command(
    name = "validate",
    description = {
      "Checks configurations, and lists every fault with its file and line.",
      "It needs no server, no landing or state folder and no secrets, and exits 2 if there is a"
          + " fault. It takes each table for a new one. The tables of one folder must not share a"
          + " name, a state folder or anything else that they write."
    },
    footer = {"restate validate", "restate validate --schema"})
final class ValidateCommand implements CliCommand {
  @Parameters(
      paramLabel = "PATH",
      description =
          "Configurations, or folders of them. A file whose name starts with _ stands for the tables"
              + " beside it that extend it. Default: that of --config.")
  private List<String> paths = new ArrayList<>();

  @Option(names = "--schema", description = "Prints the configuration's JSON Schema instead.")
  private boolean schema;

  @Override
  public Optional<Failure> run(Restate restate, Output output) {
    if (schema) {
      output.stream().print(ConfigurationSchema.text(restate.extensions.settings(), Formats.ALL));
      return Optional.empty();
    }
    Validation validation =
        new Validation(
            restate.extensions,
            rest -> new Application(rest, restate.extensions, restate.kinds).catalog());
    List<String> named = paths.isEmpty() ? restate.namedConfig().stream().toList() : paths;
    if (named.isEmpty()) {
      validation.addTable(restate.path("restate.yaml"), () -> restate.configuration(null));
    }
    for (Path file : named.stream().flatMap(one -> filesOf(restate, one)).distinct().toList()) {
      if (Fleet.isDefaults(file)) {
        validation.addDefaults(file, () -> restate.configuration(file.toString()));
      } else {
        validation.addTable(file, () -> restate.configuration(file.toString()));
      }
    }
    ValidationResult result = validation.result();
    output.result(result, value -> print(value, output));
    return result.failure();
  }

  private static Stream<Path> filesOf(Restate restate, String name) {
    Path path = restate.path(name).normalize();
    if (Files.isDirectory(path)) {
      return Fleet.requireTables(restate, path).stream();
    }
    List<Path> heirs =
        Fleet.isDefaults(path) && Files.exists(path)
            ? Fleet.tablesIn(restate, path.resolveSibling("")).stream()
                .filter(table -> YamlFiles.chainOf(table).contains(path))
                .toList()
            : List.of();
    return heirs.isEmpty() ? Stream.of(path) : heirs.stream();
  }

  private static void print(ValidationResult result, Output output) {
    for (ValidationResult.Note note : result.notes()) {
      output.line(ValidationResult.names(note.configs()) + ": " + note.message());
    }
    if (result.faults().isEmpty()) {
      output.line("No faults in " + Wording.count(result.configs().size(), "configuration") + ".");
    }
  }
}
