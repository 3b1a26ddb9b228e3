package restate.format.record;

import restate.error.Wording;

/**
 * Limits on the size of a record. They are far above real use, and low enough for a 512 MB heap. A
 * file that exceeds one is refused at once.
 */
public final class InputLimits {
  public static final int RECORD_BYTES = 16 * 1024 * 1024;
  public static final int FIELDS = 10_000;
  public static final int DEPTH = 64;
  public static final int NESTED_VALUES = 1_000_000;

  /** {@link #RECORD_BYTES}, as messages give it. */
  public static final String RECORD_LIMIT = "the limit of " + (RECORD_BYTES >> 20) + " MiB";

  private InputLimits() {}

  public static BadFileException tooLong(long line) {
    return new BadFileException("line " + line + " is longer than " + RECORD_LIMIT);
  }

  public static BadFileException tooWide(long line) {
    return new BadFileException(
        "line " + line + " has more than the limit of " + Wording.count(FIELDS, "field"));
  }

  public static BadFileException tooDeep() {
    return new BadFileException("a value nests deeper than the limit of " + DEPTH + " levels");
  }

  public static BadFileException tooMany() {
    return new BadFileException(
        "a record has more than the limit of " + Wording.count(NESTED_VALUES, "nested value"));
  }
}
