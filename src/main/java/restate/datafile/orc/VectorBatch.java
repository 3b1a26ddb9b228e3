package restate.datafile.orc;

import com.google.common.primitives.Ints;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.RecordReader;
import org.apache.orc.TypeDescription;
import restate.model.PackedRows;
import restate.model.RowBatch;

/** Column vectors through which rows go to a file, a few hundred rows at a time. */
final class VectorBatch {
  private static final int MOST_VALUES = 16 * 1024;
  private static final long NANOS_PER_MILLI = 1_000_000;
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  private final int columns;
  private final VectorizedRowBatch staged;
  private final VectorizedRowBatch forTable;

  VectorBatch(TypeDescription stagedSchema, int columns) {
    this.columns = columns;
    // The wider the table, the fewer rows.
    this.staged =
        stagedSchema.createRowBatch(
            Ints.constrainToRange(MOST_VALUES / stagedSchema.getChildren().size(), 16, 1024));
    Stream.of(staged.cols).forEach(Vectors::useUtc);
    this.forTable = view(columns);
  }

  /** Writes each run of a staged file's rows to the target of its event key, if it has one. */
  void copy(RecordReader rows, Map<String, OrcFiles.Target> targets) throws IOException {
    VectorizedRowBatch withKeys = view(staged.numCols);
    BytesColumnVector hours = (BytesColumnVector) staged.cols[columns];
    while (rows.nextBatch(staged)) {
      for (int row = 0; row < staged.size; ) {
        int first = row;
        String hour = hours.toString(row);
        while (row < staged.size && hour.equals(hours.toString(row))) {
          row++;
        }
        OrcFiles.Target target = targets.get(hour);
        if (target != null) {
          VectorizedRowBatch run = target.writer().isStaged() ? withKeys : forTable;
          run.selectedInUse = true;
          run.size = row - first;
          for (int at = 0; at < run.size; at++) {
            run.selected[at] = first + at;
          }
          ((LongColumnVector) staged.cols[staged.numCols - 1]).fill(target.number());
          target.writer().write(run);
        }
      }
    }
  }

  /** Returns a batch that shares the first vectors. */
  private VectorizedRowBatch view(int count) {
    VectorizedRowBatch view = new VectorizedRowBatch(count, staged.getMaxSize());
    System.arraycopy(staged.cols, 0, view.cols, 0, count);
    return view;
  }

  /** Writes the rows. The keys are empty for a file that goes straight into the table. */
  void write(RowBatch rows, List<Object> keys, OrcFileWriter file) {
    for (int from = 0; from < rows.size(); from += staged.getMaxSize()) {
      RowBatch some = rows.slice(from, Math.min(staged.getMaxSize(), rows.size() - from));
      for (int column = 0; column < columns; column++) {
        if (some instanceof PackedRows.Slice packed) {
          gather(packed, column);
        } else {
          box(some, column);
        }
      }
      flush(some.size(), keys, file);
    }
  }

  private void box(RowBatch rows, int column) {
    for (int row = 0; row < rows.size(); row++) {
      Vectors.set(staged.cols[column], row, rows.value(row, column));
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

  private void gather(PackedRows.Slice rows, int column) {
    int[] chosen = rows.positions();
    int from = rows.from();
    int count = rows.size();
    ColumnVector vector = staged.cols[column];
    PackedRows.Vector source = rows.all().vectors().get(column);
    long[] cells = source.cells();
    if (source.nulls() != null) {
      for (int i = 0; i < count; i++) {
        vector.isNull[i] = source.isNull(chosen[from + i]);
        vector.noNulls &= !vector.isNull[i];
      }
    }
    switch (PackedRows.Encoding.of(source.type())) {
      case WHOLE, DATE -> gatherLongs((LongColumnVector) vector, cells, chosen, from, count);
      case TEXT -> gatherText((BytesColumnVector) vector, rows.bytes(), cells, chosen, from, count);
      case TIME -> gatherTimes((TimestampColumnVector) vector, cells, chosen, from, count);
      case FLOATING -> {
        double[] doubles = ((DoubleColumnVector) vector).vector;
        for (int i = 0; i < count; i++) {
          doubles[i] = Double.longBitsToDouble(cells[chosen[from + i]]);
        }
      }
      case DECIMAL -> {
        for (int i = 0; i < count; i++) {
          ((DecimalColumnVector) vector)
              .vector[i].setFromLongAndScale(
                  vector.isNull[i] ? 0 : cells[chosen[from + i]], source.type().scale());
        }
      }
      case OBJECT -> box(rows, column);
    }
  }

  private static void gatherLongs(
      LongColumnVector vector, long[] cells, int[] chosen, int from, int count) {
    for (int i = 0; i < count; i++) {
      vector.vector[i] = vector.isNull[i] ? 0 : cells[chosen[from + i]];
    }
  }

  private static void gatherText(
      BytesColumnVector vector, byte[] bytes, long[] cells, int[] chosen, int from, int count) {
    Arrays.fill(vector.vector, 0, count, bytes);
    for (int i = 0; i < count; i++) {
      long span = vector.isNull[i] ? 0 : cells[chosen[from + i]];
      vector.start[i] = PackedRows.start(span);
      vector.length[i] = PackedRows.length(span);
    }
  }

  private static void gatherTimes(
      TimestampColumnVector vector, long[] cells, int[] chosen, int from, int count) {
    for (int i = 0; i < count; i++) {
      long nanos = vector.isNull[i] ? 0 : cells[chosen[from + i]];
      vector.time[i] = Math.floorDiv(nanos, NANOS_PER_MILLI);
      vector.nanos[i] = (int) Math.floorMod(nanos, NANOS_PER_SECOND);
    }
  }
}
