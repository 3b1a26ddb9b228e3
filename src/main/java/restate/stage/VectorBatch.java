package restate.stage;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DateColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;
import restate.model.PackedRows;

/** Column vectors through which row buffers go to a file, a few hundred rows at a time. */
final class VectorBatch {
  private static final int MOST_VALUES = 16 * 1024;
  private static final long NANOS_PER_MILLI = 1_000_000;
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  private final int columns;
  private final VectorizedRowBatch staged;
  private final VectorizedRowBatch forTable;

  VectorBatch(TypeDescription stagedSchema, int columns) {
    this.columns = columns;
    this.staged = stagedSchema.createRowBatch(Math.max(16, Math.min(1024, MOST_VALUES / columns)));
    Stream.of(staged.cols).forEach(Vectors::useUtc);
    this.forTable = firstColumns(staged, columns);
  }

  /** Returns a view of the same vectors without the key columns, which only a staged file has. */
  static VectorizedRowBatch firstColumns(VectorizedRowBatch batch, int columns) {
    VectorizedRowBatch view = new VectorizedRowBatch(columns, batch.getMaxSize());
    System.arraycopy(batch.cols, 0, view.cols, 0, columns);
    return view;
  }

  /** Writes the buffer's rows. The keys are empty for a file that goes straight into the table. */
  void write(RowBuffer buffer, @Nullable PackedRows rows, List<Object> keys, OrcFileWriter file) {
    for (int from = 0; rows != null && from < buffer.plainCount; from += staged.getMaxSize()) {
      int count = Math.min(staged.getMaxSize(), buffer.plainCount - from);
      for (int column = 0; column < columns; column++) {
        gather(rows, buffer.plain, from, count, column);
      }
      flush(count, keys, file);
    }
    for (List<@Nullable Object[]> some : Lists.partition(buffer.boxed, staged.getMaxSize())) {
      for (int row = 0; row < some.size(); row++) {
        @Nullable Object[] values = some.get(row);
        for (int column = 0; column < values.length; column++) {
          Vectors.set(staged.cols[column], row, values[column]);
        }
      }
      flush(some.size(), keys, file);
    }
  }

  private void flush(int count, List<Object> keys, OrcFileWriter file) {
    for (int key = 0; key < keys.size(); key++) {
      Vectors.set(staged.cols[columns + key], 0, keys.get(key));
      staged.cols[columns + key].isRepeating = true;
    }
    VectorizedRowBatch batch = keys.isEmpty() ? forTable : staged;
    batch.size = count;
    file.write(batch);
    staged.reset();
  }

  private void gather(PackedRows rows, int[] chosen, int from, int count, int column) {
    ColumnVector vector = staged.cols[column];
    int cell = rows.cellOf(column);
    for (int i = 0; i < count; i++) {
      long value = rows.cell(chosen[from + i], cell);
      if (value == PackedRows.NULL) {
        vector.noNulls = false;
        vector.isNull[i] = true;
      } else if (vector instanceof BytesColumnVector text && cell != PackedRows.EVENT_CELL) {
        text.setRef(i, rows.bytes(), PackedRows.start(value), PackedRows.length(value));
      } else if (vector instanceof TimestampColumnVector times) {
        times.time[i] = value / NANOS_PER_MILLI;
        times.nanos[i] = (int) (value % NANOS_PER_SECOND);
      } else if (vector instanceof LongColumnVector whole
          && !(vector instanceof DateColumnVector)) {
        whole.vector[i] = value;
      } else if (vector instanceof DoubleColumnVector doubles) {
        doubles.vector[i] = Double.longBitsToDouble(value);
      } else {
        Vectors.set(vector, i, rows.value(chosen[from + i], column));
      }
    }
  }
}
