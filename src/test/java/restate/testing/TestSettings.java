package restate.testing;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import restate.app.InstalledExtensions;
import restate.config.CommandLineOverrides;
import restate.config.Configuration;
import restate.format.catalog.Formats;

/** Reads a configuration as a command without flags would. */
public final class TestSettings {
  private TestSettings() {}

  public static Configuration read(Path folder) {
    return read(folder, Map.of());
  }

  public static Configuration read(Path folder, Map<String, String> environment) {
    Optional<String> unset = Optional.empty();
    return new Configuration(
        new CommandLineOverrides(unset, unset, unset, unset, unset, unset, unset, unset, unset),
        environment,
        folder,
        InstalledExtensions.ALL.settings(),
        Formats.ALL);
  }
}
