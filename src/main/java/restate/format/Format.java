package restate.format;

import java.util.Optional;
import restate.config.FormatSettings;
import restate.format.record.BadFileException;

/**
 * A file format. Each is a {@link BinaryFormat} or a {@code TextFormat} in a folder of its own, and
 * is listed in {@code Formats}. Its {@link RawRecordReader} also writes files again for erasure.
 */
public interface Format extends FormatSettings {
  /** Returns false if a file that starts so, and has no known magic number, is of another kind. */
  default boolean accepts(InputFile file, String head) {
    return true;
  }

  /** Returns true if a binary value is held as bytes, and not spelled in Base64. */
  default boolean isBinary() {
    return false;
  }

  /** Returns true if records are lines that do not say which values are numbers and which text. */
  default boolean isUntyped() {
    return false;
  }

  /** Returns true if a file may have no names for its fields, which then go by position. */
  default boolean mayLackNames() {
    return false;
  }

  /** Returns true if a pattern in the settings finds and names the fields. */
  default boolean isReadByPattern() {
    return false;
  }

  /** Returns true if each record names its own fields, so that a new one may appear anywhere. */
  default boolean hasNoSchema() {
    return false;
  }

  /** Returns true if the format's key says which parts of a file are records. */
  default boolean selectsRecordsByKey() {
    return false;
  }

  /** Returns a line that says how to use {@code init}, if this refusal points to the format. */
  default Optional<String> initAdvice(String refusal) {
    return Optional.empty();
  }

  /** Returns the refusal of a file for which {@code source.format} names a format that it lacks. */
  static BadFileException isNot(String wanted) {
    return new BadFileException("it is not " + wanted + ", as source.format says it must be");
  }
}
