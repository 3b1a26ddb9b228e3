package restate.format.record;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import org.apache.commons.io.function.IOSupplier;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;

/** Thrown when a whole file cannot be trusted. The message follows the file's name and a colon. */
public final class BadFileException extends RuntimeException {
  public BadFileException(String why) {
    super(why);
  }

  /** Runs a library's decoder, and reports whatever it throws as {@link #corrupt} does. */
  @CanIgnoreReturnValue
  public static <T> T decoding(String format, IOSupplier<T> decoder) {
    try {
      return decoder.get();
    } catch (IOException
        | RuntimeException
        | StackOverflowError
        | OutOfMemoryError
        | NoClassDefFoundError e) {
      throw corrupt(format, e);
    }
  }

  /** Returns the exception to report when a library throws on bytes that it cannot decode. */
  public static RuntimeException corrupt(String format, Throwable thrown) {
    for (Throwable cause : Throwables.getCausalChain(thrown)) {
      if (cause instanceof Failure || cause instanceof BadFileException) {
        return (RuntimeException) cause;
      }
    }
    if (Throwables.getRootCause(thrown) instanceof ClassNotFoundException) {
      return new BadFileException(
          "its "
              + format
              + " codec is not included ("
              + Wording.printable(Failure.reason(thrown))
              + "). Use snappy, gzip or zstd");
    }
    if (thrown instanceof OutOfMemoryError) {
      // A corrupt length and a heap that is too small look alike, and only the first would justify
      // a refusal.
      return new Failure(
          ErrorCode.OUT_OF_MEMORY,
          "Out of memory in its "
              + format
              + " data. Run the command again with more: RESTATE_OPTS=-Xmx4g\nIf that does not help, the file is corrupt.",
          thrown);
    }
    if (thrown instanceof StackOverflowError) {
      return InputLimits.tooDeep();
    }
    return new BadFileException(
        "its "
            + format
            + " data is truncated or corrupt ("
            + Wording.printable(Ascii.truncate(Failure.reason(thrown), 200, "..."))
            + ")");
  }
}
