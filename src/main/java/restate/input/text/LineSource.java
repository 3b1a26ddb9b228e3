package restate.input.text;

import org.jspecify.annotations.Nullable;

/** Supplies the lines that a reader of delimited text parses. */
public interface LineSource extends AutoCloseable {
  /** Returns the next line, or null at the end. */
  @Nullable Line next();

  /** Lets the fast path take the plain lines that come next, once this line has been read. */
  default void passPlainLinesAfter(long line) {}

  @Override
  default void close() {}
}
