package restate.cli;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import restate.command.init.ConfigurationDraft;
import restate.command.init.Init;
import restate.config.Address;
import restate.config.Configuration;
import restate.config.SecretProperties;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.model.Grain;
import restate.model.LayoutName;
import restate.model.ReadSettings;

@CommandGroup(CommandGroup.Job.SET_UP)
@Command(
    name = "init",
    description = {
      "Writes a configuration from a landing folder, a file or an existing --table.",
      "It infers the format, the columns and the event time, and notes each guess in a"
          + " comment. If it cannot tell the event time, pass --event-time with a field, a"
          + " path such as meta.dt, parts to join such as date,time,zone, or $file for the"
          + " time in the file's name."
    },
    footer = {
      "restate init sample-data/landing --layout iceberg --dry-run",
      "restate init --table analytics.video_events"
    })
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
      paramLabel = "partitioned|acid|files|iceberg",
      description = "The kind of table to create. iceberg needs no server. Default: partitioned.")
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

  @Option(
      names = "--catalog",
      paramLabel = "KEY=VALUE",
      description =
          "Sets a key under iceberg.catalog, and layout: iceberg. May be repeated. For a"
              + " secret, name its variable, as in token-env=LAKE_TOKEN.")
  private Map<String, String> catalog = new LinkedHashMap<>();

  @Option(names = "--dry-run", description = "Prints the configuration, and writes nothing.")
  private boolean dryRun;

  @Override
  public Optional<Failure> run(Restate restate, Output output) {
    Optional<Address> sample = Optional.ofNullable(file).map(text -> restate.address("PATH", text));
    Map<String, String> keys = new LinkedHashMap<>(source);
    if (encoding != null) {
      keys.put("encoding", Configuration.flag("--encoding", encoding, ReadSettings::encodingNamed));
    }
    Optional<LayoutName> chosen = chosenLayout();
    Init.Choices choices =
        new Init.Choices(Optional.ofNullable(grain), chosen, keys, catalog, dryRun);
    output.result(
        restate.applicationWith(catalogKeys(chosen)).init(sample, choices),
        result -> print(result, output));
    return Optional.empty();
  }

  private Optional<LayoutName> chosenLayout() {
    if (catalog.isEmpty()) {
      return Optional.ofNullable(layout);
    }
    if (layout != null && layout != LayoutName.ICEBERG) {
      throw new Failure(ErrorCode.USAGE, "--catalog is for an Iceberg table. Leave --layout out.");
    }
    return Optional.of(LayoutName.ICEBERG);
  }

  /** Returns the keys of a configuration that say in which catalog its table is. */
  private Map<String, ?> catalogKeys(Optional<LayoutName> chosen) {
    catalog.forEach(InitCommand::checkNoSecret);
    return chosen.equals(Optional.of(LayoutName.ICEBERG))
        ? Map.of(
            "layout",
            "iceberg",
            "iceberg",
            catalog.isEmpty() ? Map.of() : Map.of("catalog", catalog))
        : Map.of();
  }

  private static void checkNoSecret(String key, String value) {
    if (!key.endsWith("-env") && SecretProperties.isSecret(key, value)) {
      throw new Failure(
          ErrorCode.USAGE,
          "init writes no secret into a file. Put it in a variable, and pass: --catalog "
              + Wording.shellWord(key + "-env=VARIABLE"));
    }
  }

  private static void print(ConfigurationDraft.Result result, Output output) {
    if (!result.written()) {
      output.line(result.text().stripTrailing());
      return;
    }
    output.line("Wrote " + result.file() + ".");
    result.guesses().forEach(guess -> output.line("Guessed " + guess));
    result.warnings().forEach(warning -> output.line("Warning: " + warning));
    output.suggestion("Next: look it over, try it with restate check PATH, then " + result.next());
  }
}
