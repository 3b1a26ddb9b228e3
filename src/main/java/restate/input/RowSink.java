package restate.input;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import restate.model.PackedRows;

/** Takes what a reader finds, in file order and on the thread that asked for it. */
public interface RowSink {
  /** The values are in table order. */
  void row(long line, Instant eventTime, @Nullable Object[] values);

  /** Rows from consecutive lines. A sink that can take them as they are is much faster. */
  default void rows(long firstLine, PackedRows rows, int first, int count) {
    for (int i = 0; i < count; i++) {
      row(firstLine + i, rows.eventTime(first + i), rows.values(first + i));
    }
  }

  void reject(Reject reject);

  /** Hears of a record that a rule of {@code source.drop} leaves out. */
  default void dropped() {}
}
