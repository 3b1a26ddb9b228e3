package restate.datafile.staging;

import com.google.common.primitives.Ints;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import restate.model.EventHour;
import restate.model.PackedRows;
import restate.model.Row;
import restate.model.RowBatch;

/** A buffer of one event hour's rows that are waiting to be written to a file. */
final class RowBuffer {
  final EventHour hour;
  private final List<Row> boxed = new ArrayList<>();
  private int[] positions = new int[64];
  private int packedCount;

  RowBuffer(EventHour hour) {
    this.hour = hour;
  }

  void add(Row row) {
    boxed.add(row);
  }

  /** Adds the packed row at this position. */
  void add(int position) {
    positions = Ints.ensureCapacity(positions, packedCount + 1, 3 * packedCount);
    positions[packedCount++] = position;
  }

  int size() {
    return packedCount + boxed.size();
  }

  /** Returns the rows, given the packed rows to which the positions refer. */
  List<RowBatch> batches(@Nullable PackedRows packed) {
    return packed == null
        ? List.of(RowBatch.of(boxed))
        : List.of(new PackedRows.Slice(packed, positions, 0, packedCount, 0), RowBatch.of(boxed));
  }
}
