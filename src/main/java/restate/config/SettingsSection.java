package restate.config;

import java.nio.file.Path;
import java.util.Optional;

/**
 * A top-level key of the configuration that an extension owns.
 *
 * @param type the class under which {@link TableSettings#section} finds what was read
 */
public record SettingsSection<T>(String key, Class<T> type, Reader<T> reader) {
  /** Reads an extension's settings. The base for relative paths is the file's own folder. */
  public interface Reader<T> {
    Optional<T> read(YamlSection root, Path base, TableSettings table);
  }
}
