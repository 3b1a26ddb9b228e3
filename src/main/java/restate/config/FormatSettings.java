package restate.config;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import restate.model.ReadSettings;

/** What a file format adds to the keys below {@code source}. */
public interface FormatSettings {
  /** The title under which the reference page lists the formats' own keys. */
  String TITLE = "Keys that imply a format";

  /** Returns the value of {@code source.format}. The ledger stores it, so it must never change. */
  String name();

  /** Returns each name by which {@code source.format} may call the format. */
  default List<String> names() {
    return List.of(name());
  }

  /** Returns true if the format only wraps the records of another, which is detected or implied. */
  default boolean isContainer() {
    return false;
  }

  default Optional<OwnKey> key() {
    return Optional.empty();
  }

  /**
   * A key that belongs to one format, and so implies that format.
   *
   * @param declared the key below {@code source}, and then any keys below that
   * @param required whether the format cannot do without it
   * @param reader reads the key, which is set, from the whole file. What it returns is stored as
   *     JSON, and {@link ReadSettings#option} gives it back.
   */
  record OwnKey(KeyGroup declared, boolean required, Function<YamlSection, Object> reader) {
    Key key() {
      return declared.keys().get(0);
    }
  }
}
