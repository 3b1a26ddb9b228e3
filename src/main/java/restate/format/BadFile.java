package restate.format;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import restate.failure.Failure;
import restate.failure.Wording;

/** A file that cannot be trusted as a whole. The message goes on from its name and a colon. */
public final class BadFile extends RuntimeException {
  public BadFile(String why) {
    super(why);
  }

  /** For whatever a library throws at bytes that it cannot decode. */
  static RuntimeException corrupt(String format, Throwable thrown) {
    for (Throwable cause : Throwables.getCausalChain(thrown)) {
      if (cause instanceof Failure || cause instanceof BadFile) {
        return (RuntimeException) cause;
      }
    }
    if (Throwables.getRootCause(thrown) instanceof ClassNotFoundException) {
      return new BadFile(
          "its "
              + format
              + " codec is not included ("
              + Wording.printable(Failure.reason(thrown))
              + "). Use snappy, gzip or zstd");
    }
    if (thrown instanceof StackOverflowError) {
      return Limits.tooDeep();
    }
    return new BadFile(
        "its "
            + format
            + " data is truncated or corrupt ("
            + Wording.printable(Ascii.truncate(Failure.reason(thrown), 200, "..."))
            + ")");
  }
}
