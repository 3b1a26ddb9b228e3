package restate.config;

import java.nio.file.Path;
import java.util.Optional;
import java.util.function.BiFunction;
import restate.model.ReadSettings;

/** What a file format adds to the keys below {@code source}. */
public interface FormatSettings {
  /** Returns the value of {@code source.format}. The ledger stores it, so it must never change. */
  String name();

  /** Returns true if {@code source.format} may name the format so. */
  default boolean isCalled(String text) {
    return name().equalsIgnoreCase(text);
  }

  /** Returns true if the format only wraps the records of another, which is detected or implied. */
  default boolean isContainer() {
    return false;
  }

  default Optional<Key> key() {
    return Optional.empty();
  }

  /**
   * A key that belongs to one format, and so implies that format.
   *
   * @param required whether the format cannot do without it
   * @param reader checks the key in {@code source}, given the folder for relative paths. What it
   *     returns is stored as JSON, and {@link ReadSettings#option} gives it back.
   */
  record Key(String name, boolean required, BiFunction<YamlSection, Path, Object> reader) {}
}
