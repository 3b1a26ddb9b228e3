package restate.expression;

import java.time.DateTimeException;
import restate.error.Wording;

/** A function cannot take a value. The message is a clause that does not have the value. */
final class ValueFault extends RuntimeException {
  /** The most characters that a function may lengthen a text to, or that a collection may have. */
  static final int LONGEST_TEXT = 1_000_000;

  ValueFault(String reason) {
    super(reason, null, false, false);
  }

  /**
   * Words a failure that a value has caused, and rethrows any other. A library's own message is
   * never used, because it may quote the value.
   */
  static String reasonOf(RuntimeException e) {
    if (e instanceof ValueFault) {
      return String.valueOf(e.getMessage());
    }
    if (e instanceof ArithmeticException) {
      return "a number overflows";
    }
    if (e instanceof DateTimeException) {
      return "a date, time or zone is not valid";
    }
    if (e instanceof IllegalArgumentException || e instanceof IndexOutOfBoundsException) {
      return "a function's argument is not valid";
    }
    throw e;
  }

  /** Throws if a value of this length must not be made. */
  static void checkLength(long length) {
    if (length > LONGEST_TEXT) {
      throw new ValueFault(
          "a value grows past the limit of " + Wording.count(LONGEST_TEXT, "character"));
    }
  }
}
