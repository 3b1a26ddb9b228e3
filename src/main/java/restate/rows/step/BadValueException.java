package restate.rows.step;

import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.model.ColumnType;

/** A value that does not fit its column. The message continues {@code x is "12.7", }. */
public final class BadValueException extends Exception {
  public BadValueException(String why) {
    // There is no stack trace, because a file may have millions of bad values.
    super(why, null, false, false);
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
