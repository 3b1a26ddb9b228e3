package restate.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Receives a reader's rows and rejects, in file order and on the thread that called the reader. */
public interface RowSink {
  /** Receives one row, whose values are in table order. */
  void row(long line, Instant eventTime, @Nullable Object[] values);

  /** Receives rows from consecutive lines. A sink that takes them still packed is much faster. */
  default void rows(long firstLine, PackedRows rows, int first, int count) {
    for (int i = 0; i < count; i++) {
      row(firstLine + i, rows.eventTime(first + i), rows.values(first + i));
    }
  }

  void reject(Reject reject);

  /** Called for each record that a {@code source.drop} rule leaves out. */
  default void dropped() {}

  /** Returns false if the rows are only looked through, so that a time may lack its zone. */
  default boolean needsWholeTimes() {
    return true;
  }
}
