package restate.input.text;

import org.jspecify.annotations.Nullable;

/** The lines that a delimited reader is to judge. */
public interface LineSource extends AutoCloseable {
  /** Null at the end. */
  @Nullable Line next();

  /**
   * Lets a {@link FastLineScanner} take the plain lines that come next, once this line has been
   * read.
   */
  default void passPlainLinesAfter(long line) {}

  @Override
  default void close() {}
}
