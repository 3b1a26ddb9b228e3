package restate.cli;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import restate.command.init.ConfigurationDraft;
import restate.config.Address;
import restate.config.Configuration;
import restate.error.Failure;
import restate.model.Grain;
import restate.model.LayoutName;
import restate.model.ReadSettings;

@CommandGroup(CommandGroup.Job.SET_UP)
@Command(
    name = "init",
    description = "Writes a configuration from a landing folder, a file or an existing --table.")
final class InitCommand implements CliCommand {
  @Parameters(
      paramLabel = "PATH",
      arity = "0..1",
      description = "The landing folder, or a file in it.")
  private @Nullable String file;

  @Option(
      names = "--grain",
      paramLabel = "hour|day",
      description = "How finely to partition by event time.")
  private @Nullable Grain grain;

  @Option(
      names = "--layout",
      paramLabel = "partitioned|acid|files",
      description = "Where the process time is kept, and who writes the data files.")
  private @Nullable LayoutName layout;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "For text that is not UTF-8, such as windows-1252. Becomes source.encoding.")
  private @Nullable String encoding;

  @Option(
      names = "--source",
      paramLabel = "KEY=VALUE",
      description = "Sets a key under source instead of inferring it. May be repeated.")
  private Map<String, String> source = new LinkedHashMap<>();

  @Option(names = "--dry-run", description = "Prints the configuration, and writes nothing.")
  private boolean dryRun;

  @Override
  public Optional<Failure> run(Restate restate, Output output) {
    Optional<Address> sample = Optional.ofNullable(file).map(text -> restate.address("PATH", text));
    Map<String, String> keys = new LinkedHashMap<>(source);
    if (encoding != null) {
      keys.put("encoding", Configuration.flag("--encoding", encoding, ReadSettings::encodingNamed));
    }
    output.result(
        restate
            .applicationWithoutFile()
            .init(sample, Optional.ofNullable(grain), Optional.ofNullable(layout), keys, dryRun),
        result -> print(result, output));
    return Optional.empty();
  }

  private static void print(ConfigurationDraft.Result result, Output output) {
    if (!result.written()) {
      output.line(result.text().stripTrailing());
      return;
    }
    output.line("Wrote " + result.file() + ".");
    result.guesses().forEach(guess -> output.line("Guessed " + guess));
    result.warnings().forEach(warning -> output.line("Warning: " + warning));
    output.line("Next: look it over, try it with restate check PATH, then " + result.next());
  }
}
