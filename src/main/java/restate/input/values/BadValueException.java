package restate.input.values;

import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.input.TypedValue;
import restate.input.json.JsonValues;
import restate.model.ColumnType;

/** A value that does not fit its column. Its message goes on from {@code x is "12.7", }. */
public final class BadValueException extends Exception {
  public BadValueException(String why) {
    // No stack trace: a file may have millions of them.
    super(why, null, false, false);
  }

  static BadValueException notA(ColumnType type) {
    return new BadValueException("which is not " + a(type));
  }

  static String a(ColumnType type) {
    return (type.toString().matches("[ai].*") ? "an " : "a ") + type;
  }

  /** The same fault, with where it is and the value at fault in front. */
  public BadValueException about(String place, @Nullable Object raw) {
    String text =
        raw instanceof String string
            ? string
            : raw instanceof TypedValue literal ? literal.text() : JsonValues.write(raw);
    return new BadValueException(place + " is " + Wording.quoted(text) + ", " + getMessage());
  }
}
