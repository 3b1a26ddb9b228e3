package restate.table.route.cluster;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import restate.input.Reject;
import restate.input.RowSink;

/** Buffers a reader's records until it is known that their file need not be read again. */
final class BufferedRowSink implements RowSink {
  private final List<Consumer<RowSink>> held = new ArrayList<>();

  @Override
  public void row(long line, Instant eventTime, @Nullable Object[] values) {
    held.add(sink -> sink.row(line, eventTime, values));
  }

  @Override
  public void reject(Reject reject) {
    held.add(sink -> sink.reject(reject));
  }

  void passTo(RowSink sink) {
    held.forEach(record -> record.accept(sink));
  }
}
