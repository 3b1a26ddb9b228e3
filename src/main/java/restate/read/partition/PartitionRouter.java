package restate.read.partition;

import com.google.common.primitives.Ints;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import restate.datafile.RowKeys;
import restate.datafile.staging.PeriodWriter;
import restate.model.EventHour;
import restate.model.PackedRows;
import restate.model.RowBatch;
import restate.model.RowShape;

/** Finds the output for each row's partition. It makes no object for a packed row. */
final class PartitionRouter {
  /** A key such as a bucket may come from columns with any number of values. */
  private static final int MOST_REMEMBERED = 50_000;

  private final RowKeys keys;
  private final int[] columns;
  private final boolean hasCells;
  private final PeriodWriter writer;
  private final Map<ByteBuffer, PeriodWriter.Output> known = new HashMap<>();
  private ByteBuffer signature = ByteBuffer.allocate(256);

  PartitionRouter(RowShape shape, PeriodWriter writer) {
    this.keys = writer.keys();
    this.columns = Ints.toArray(keys.columns());
    this.hasCells =
        keys.columns().stream()
            .map(column -> PackedRows.Encoding.of(shape.columns().get(column).type()))
            .noneMatch(PackedRows.Encoding.OBJECT::equals);
    this.writer = writer;
  }

  /** Returns true if all rows of an event hour have the same output. */
  boolean goesByTimeAlone() {
    return columns.length == 0;
  }

  /** The index is that of the row's event hour. */
  PeriodWriter.Output outputOf(EventHour hour, long index, RowBatch rows, int row) {
    if (!hasCells || !(rows instanceof PackedRows.Slice packed)) {
      return open(hour, rows, row);
    }
    sign(index, packed, row);
    PeriodWriter.Output output = known.get(signature);
    if (output == null) {
      output = open(hour, rows, row);
      if (known.size() < MOST_REMEMBERED) {
        known.put(ByteBuffer.wrap(Arrays.copyOf(signature.array(), signature.limit())), output);
      }
    }
    return output;
  }

  private PeriodWriter.Output open(EventHour hour, RowBatch rows, int row) {
    return writer.open(keys.eventKey(hour, rows, row));
  }

  /** Fills the signature with bytes that only rows of the same hour and partition have. */
  private void sign(long index, PackedRows.Slice rows, int row) {
    signature.clear().putInt((int) index);
    for (int column : columns) {
      PackedRows.Vector vector = rows.all().vectors().get(column);
      boolean isNull = vector.isNull(rows.position(row));
      long cell = isNull ? 0 : vector.cells()[rows.position(row)];
      int length = vector.type().isText() ? PackedRows.length(cell) : Long.BYTES;
      if (signature.remaining() < Integer.BYTES + length) {
        signature = ByteBuffer.allocate(2 * (signature.capacity() + length)).put(signature.flip());
      }
      signature.putInt(isNull ? -1 : length);
      if (vector.type().isText()) {
        signature.put(rows.bytes(), PackedRows.start(cell), length);
      } else {
        signature.putLong(cell);
      }
    }
    signature.flip();
  }
}
