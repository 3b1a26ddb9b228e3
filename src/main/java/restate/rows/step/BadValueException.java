package restate.rows.step;

import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.model.ColumnType;

/** A value that does not fit its column. The message continues {@code x is "12.7", }. */
public final class BadValueException extends Exception {
  private final boolean costly;

  public BadValueException(String why) {
    this(why, false);
  }

  public BadValueException(String why, boolean costly) {
    // There is no stack trace, because a file may have millions of bad values.
    super(why, null, false, false);
    this.costly = costly;
  }

  /**
   * Returns true if a step gave up after so much work that a file cannot have many such records.
   */
  public boolean isCostly() {
    return costly;
  }

  public static BadValueException notA(ColumnType type) {
    return new BadValueException("which is not " + a(type));
  }

  public static String a(ColumnType type) {
    return (type.toString().matches("[ai].*") ? "an " : "a ") + type;
  }

  /** Returns the same error, with the place and the bad value at the start of its message. */
  public BadValueException about(String place, @Nullable Object raw) {

    return new BadValueException(
        place + " is " + Wording.quoted(RawValues.text(raw)) + ", " + getMessage());
  }
}
