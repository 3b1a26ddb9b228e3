package restate.datafile.orc;

import com.google.common.primitives.Ints;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.TypeDescription;
import restate.model.PackedRows;
import restate.model.RowBatch;

/** Column vectors through which rows go to a file, a few hundred rows at a time. */
final class VectorBatch {
  private static final int MOST_VALUES = 16 * 1024;
  private static final long NANOS_PER_MILLI = 1_000_000;
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  private final VectorizedRowBatch batch;
  private final int firstConstant;

  /** The file's columns are those of the rows, with some constants from this position on. */
  VectorBatch(TypeDescription schema, int firstConstant) {
    this.firstConstant = firstConstant;
    // The wider the table, the fewer rows.
    this.batch =
        schema.createRowBatch(
            Ints.constrainToRange(MOST_VALUES / schema.getChildren().size(), 16, 1024));
    Stream.of(batch.cols).forEach(Vectors::useUtc);
  }

  void write(RowBatch rows, List<Object> constants, OrcFileWriter file) {
    for (int from = 0; from < rows.size(); from += batch.getMaxSize()) {
      RowBatch some = rows.slice(from, Math.min(batch.getMaxSize(), rows.size() - from));
      for (int column = 0; column < batch.numCols - constants.size(); column++) {
        ColumnVector vector = batch.cols[column + (column < firstConstant ? 0 : constants.size())];
        if (some instanceof PackedRows.Slice packed) {
          gather(packed, column, vector);
        } else {
          box(some, column, vector);
        }
      }
      for (int at = 0; at < constants.size(); at++) {
        Vectors.set(batch.cols[firstConstant + at], 0, constants.get(at));
        batch.cols[firstConstant + at].isRepeating = true;
      }
      batch.size = some.size();
      file.write(batch);
      batch.reset();
    }
  }

  private static void box(RowBatch rows, int column, ColumnVector vector) {
    for (int row = 0; row < rows.size(); row++) {
      Vectors.set(vector, row, rows.value(row, column));
    }
  }

  private static void gather(PackedRows.Slice rows, int column, ColumnVector vector) {
    int[] chosen = rows.positions();
    int from = rows.from();
    int count = rows.size();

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
      case OBJECT -> box(rows, column, vector);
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
