package restate.format;

import java.util.Optional;
import java.util.Set;
import restate.config.FormatSettings;
import restate.format.record.BadFileException;

/**
 * A file format. Each is a {@link BinaryFormat} or a {@code TextFormat} in a folder of its own, and
 * is listed in {@code Formats}. Its {@link RawRecordReader} also writes files again without some
 * records.
 */
public abstract class Format implements FormatSettings {
  /** What code outside the formats may know about one. */
  public enum Trait {
    /** A binary value is held as bytes, and is not spelled in Base64. */
    BINARY,
    /** Records are lines that do not say which values are numbers and which are text. */
    UNTYPED,
    /** A file may have no names for its fields, which then go by position. */
    MAY_LACK_NAMES,
    /** A pattern in the settings finds and names the fields. */
    READ_BY_PATTERN,
    /** Each record names its own fields, so that a new one may appear anywhere. */
    SCHEMALESS,
    /** The format's key says which parts of a file are records. */
    SELECTS_RECORDS
  }

  private final String name;
  private final Set<Trait> traits;

  protected Format(String name, Trait... traits) {
    this.name = name;
    this.traits = Set.of(traits);
  }

  @Override
  public final String name() {
    return name;
  }

  public final boolean has(Trait trait) {
    return traits.contains(trait);
  }

  /** Returns false if a file that starts so, and has no known magic number, is of another kind. */
  public boolean accepts(InputFile file, String head) {
    return true;
  }

  /** Returns a line that says how to use {@code init}, if this refusal points to the format. */
  public Optional<String> initAdvice(String refusal) {
    return Optional.empty();
  }

  /** Returns the refusal of a file for which {@code source.format} names a format that it lacks. */
  public static BadFileException isNot(String wanted) {
    return new BadFileException("it is not " + wanted + ", as source.format says it must be");
  }
}
