package restate.read;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Takes what a reader finds. */
public interface RowSink {
  /** The values are in table order, and are valid only until this returns. */
  void row(long line, Instant eventTime, @Nullable Object[] values);

  void reject(Reject reject);
}
