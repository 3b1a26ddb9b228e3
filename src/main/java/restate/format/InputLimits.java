package restate.format;

import restate.failure.Wording;

/** Far above real use, and low enough for a 512 MB heap. Past one, the file is refused at once. */
final class InputLimits {
  static final int RECORD_BYTES = 16 * 1024 * 1024;
  static final int FIELDS = 10_000;
  static final int DEPTH = 64;
  static final int NESTED_VALUES = 1_000_000;

  private InputLimits() {}

  static BadFileException tooLong(long line) {
    return new BadFileException(
        "line " + line + " is longer than the limit of " + RECORD_BYTES / (1024 * 1024) + " MiB");
  }

  static BadFileException tooWide(long line) {
    return new BadFileException(
        "line " + line + " has more than the limit of " + Wording.count(FIELDS, "field"));
  }

  static BadFileException tooDeep() {
    return new BadFileException("a value nests deeper than the limit of " + DEPTH + " levels");
  }

  static BadFileException tooMany() {
    return new BadFileException(
        "a record has more than the limit of " + Wording.count(NESTED_VALUES, "nested value"));
  }
}
