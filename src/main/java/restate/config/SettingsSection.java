package restate.config;

import java.util.Optional;

/**
 * The keys of the configuration that an extension owns, and their reader.
 *
 * @param type the class under which {@link TableSettings#section} finds what was read
 */
public record SettingsSection<T>(KeyGroup keys, Class<T> type, Reader<T> reader) {
  /** Reads an extension's settings from the whole file. */
  public interface Reader<T> {
    Optional<T> read(YamlSection root, TableSettings table);
  }
}
