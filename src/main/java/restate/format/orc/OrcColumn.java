package restate.format.orc;

import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MapColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;
import restate.format.batch.FieldBatch;
import restate.format.batch.FieldVector;
import restate.format.batch.PlannedField;
import restate.format.batch.ReadAhead;
import restate.format.batch.SourceColumn;
import restate.format.record.UnionChoice;

/** One of ORC's column vectors, as a source for the fast path. */
record OrcColumn(ColumnVector vector, TypeDescription type, UnionChoice unions)
    implements SourceColumn {
  /** A dictionary can repeat one long value in every row, and each repeat is copied. */
  private static final int MOST_COPIED_BYTES = 8 * ReadAhead.PART_BYTES;

  private static final long NANOS_PER_SECOND = 1_000_000_000;

  @Override
  public boolean isNull(int row) {
    return !vector.noNulls && vector.isNull[vector.isRepeating ? 0 : row];
  }

  @Override
  public @Nullable Object value(int row) {
    return new OrcValues().value(vector, type, unions, row, 1);
  }

  @Override
  public void put(FieldBatch batch, PlannedField field, int row) {
    int at = vector.isRepeating ? 0 : row;
    switch (type.getCategory()) {
      case BOOLEAN -> batch.put(field, row, FieldVector.BOOLEAN, whole(at) == 0 ? 0 : 1);
      case BYTE, SHORT, INT, LONG -> batch.put(field, row, FieldVector.LONG, whole(at));
      case DATE -> batch.put(field, row, FieldVector.DATE, whole(at));
      case FLOAT -> batch.put(field, row, FieldVector.FLOAT, bits(at));
      case DOUBLE -> batch.put(field, row, FieldVector.DOUBLE, bits(at));
      case STRING, VARCHAR, CHAR -> putText(batch, field, row, at);
      case TIMESTAMP, TIMESTAMP_INSTANT -> putTime(batch, field, row, at);
      case DECIMAL -> putDecimal(batch, field, row, at);
      default -> batch.putObject(field, row, value(row));
    }
  }

  @Override
  public Map<String, SourceColumn> fields() {
    Map<String, SourceColumn> fields = new LinkedHashMap<>();
    if (vector instanceof StructColumnVector struct) {
      for (int at = 0; at < struct.fields.length; at++) {
        String name = type.getFieldNames().get(at);
        fields.put(
            name,
            new OrcColumn(struct.fields[at], type.getChildren().get(at), unions.inField(name)));
      }
    }
    return fields;
  }

  /**
   * Estimates the bytes of heap that this many values of each vector take once they are converted.
   */
  static long weight(ColumnVector[] vectors, int count) {
    long weight = (long) vectors.length * count * Long.BYTES;
    for (ColumnVector vector : vectors) {
      if (vector instanceof BytesColumnVector text) {
        for (int at = 0; at < Math.min(count, text.length.length); at++) {
          weight += text.length[text.isRepeating ? 0 : at];
        }
      } else if (vector instanceof StructColumnVector struct) {
        weight += weight(struct.fields, count);
      } else if (vector instanceof ListColumnVector list) {
        weight += 2 * weight(new ColumnVector[] {list.child}, list.childCount);
      } else if (vector instanceof MapColumnVector map) {
        weight += 2 * weight(new ColumnVector[] {map.keys, map.values}, map.childCount);
      }
    }
    return weight;
  }

  private long whole(int at) {
    return ((LongColumnVector) vector).vector[at];
  }

  private long bits(int at) {
    return Double.doubleToRawLongBits(((DoubleColumnVector) vector).vector[at]);
  }

  private void putText(FieldBatch batch, PlannedField field, int row, int at) {
    BytesColumnVector text = (BytesColumnVector) vector;
    int length = text.length[at];
    if (length > MOST_COPIED_BYTES - batch.arena().size()) {
      batch.markOdd(row);
    } else {
      batch.putText(
          field,
          row,
          length == 0 ? 0 : batch.arena().append(text.vector[at], text.start[at], length));
    }
  }

  private void putTime(FieldBatch batch, PlannedField field, int row, int at) {
    TimestampColumnVector times = (TimestampColumnVector) vector;
    long seconds = Math.floorDiv(times.time[at], 1000);
    if (seconds < 0 || seconds >= Long.MAX_VALUE / NANOS_PER_SECOND - 3) {
      batch.putObject(field, row, value(row));
    } else {
      batch.putTime(
          field,
          row,
          seconds * NANOS_PER_SECOND + times.nanos[at],
          ChronoUnit.NANOS,
          type.getCategory() == TypeDescription.Category.TIMESTAMP);
    }
  }

  private void putDecimal(FieldBatch batch, PlannedField field, int row, int at) {
    HiveDecimalWritable decimal = ((DecimalColumnVector) vector).vector[at];
    if (decimal.scale() <= type.getScale()
        && decimal.precision() - decimal.scale() + type.getScale() <= 18) {
      batch.putDecimal(field, row, decimal.serialize64(type.getScale()), type.getScale());
    } else {
      batch.putObject(field, row, value(row));
    }
  }
}
