package restate.format;

import java.util.Optional;
import java.util.regex.Pattern;
import restate.model.ReadSettings;
import restate.model.ReadSpec;

/** A format that is read as bytes. */
public interface BinaryFormat extends Format {
  /**
   * Returns what a file's first bytes match, as ISO 8859-1. A format without a magic number is read
   * only if the settings name it.
   */
  Optional<Pattern> magic();

  /** Opens a reader at the first record. The settings may name another format. */
  RawRecordReader open(InputFile file, ReadSpec readSpec);

  @Override
  default boolean accepts(InputFile file, String head) {
    return magic().isEmpty();
  }

  @Override
  default boolean isBinary() {
    return true;
  }

  /** Refuses the file if {@code source.format} names another format. */
  default void checkAllowed(ReadSettings settings) {
    if (!settings.allows(name())) {
      throw Format.isNot(settings.format());
    }
  }
}
