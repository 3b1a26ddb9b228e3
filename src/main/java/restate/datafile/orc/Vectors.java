package restate.datafile.orc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoField;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DateColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MapColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MultiValuedColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.jspecify.annotations.Nullable;

/** Puts typed values into ORC's column vectors. */
final class Vectors {

  private Vectors() {}

  /** Sets the vector to UTC and to the proleptic Gregorian calendar, which java.time uses. */
  static void useUtc(ColumnVector vector) {
    if (vector instanceof TimestampColumnVector timestamps) {
      timestamps.setIsUTC(true);
      timestamps.changeCalendar(true, false);
    } else if (vector instanceof DateColumnVector dates) {
      dates.changeCalendar(true, false);
    } else if (vector instanceof ListColumnVector list) {
      useUtc(list.child);
    } else if (vector instanceof MapColumnVector map) {
      useUtc(map.keys);
      useUtc(map.values);
    } else if (vector instanceof StructColumnVector struct) {
      Stream.of(struct.fields).forEach(Vectors::useUtc);
    }
  }

  static void set(ColumnVector vector, int row, @Nullable Object value) {
    if (value == null) {
      vector.noNulls = false;
      vector.isNull[row] = true;
    } else if (vector instanceof BytesColumnVector strings) {
      byte[] bytes = value instanceof byte[] raw ? raw : ((String) value).getBytes(UTF_8);
      strings.setRef(row, bytes, 0, bytes.length);
    } else if (value instanceof Instant time) {
      ((TimestampColumnVector) vector).time[row] = time.toEpochMilli();
      ((TimestampColumnVector) vector).nanos[row] = time.get(ChronoField.NANO_OF_SECOND);
    } else if (value instanceof LocalDate date) {
      ((LongColumnVector) vector).vector[row] = date.toEpochDay();
    } else if (value instanceof BigDecimal decimal) {
      ((DecimalColumnVector) vector).set(row, HiveDecimal.create(decimal));
    } else if (value instanceof Boolean flag) {
      ((LongColumnVector) vector).vector[row] = flag ? 1 : 0;
    } else if (vector instanceof DoubleColumnVector doubles) {
      doubles.vector[row] = ((Number) value).doubleValue();
    } else if (vector instanceof LongColumnVector longs) {
      longs.vector[row] = ((Number) value).longValue();
    } else {
      setNested(vector, row, value);
    }
  }

  private static void setNested(ColumnVector vector, int row, Object value) {
    if (vector instanceof ListColumnVector list) {
      append(list.child, claim(list, row, ((List<?>) value).size()), (List<?>) value);
    } else if (vector instanceof MapColumnVector map) {
      Map<?, ?> entries = (Map<?, ?>) value;
      int start = claim(map, row, entries.size());
      append(map.keys, start, entries.keySet());
      append(map.values, start, entries.values());
    } else {
      int field = 0;
      for (Object part : ((Map<?, ?>) value).values()) {
        set(((StructColumnVector) vector).fields[field++], row, part);
      }
    }
  }

  /** Reserves room for a row's elements, and returns their offset in the child vector. */
  private static int claim(MultiValuedColumnVector vector, int row, int count) {
    int start = vector.childCount;
    vector.offsets[row] = start;
    vector.lengths[row] = count;
    vector.childCount += count;
    return start;
  }

  private static void append(ColumnVector child, int start, Collection<?> elements) {
    if (child.isNull.length < start + elements.size()) {
      child.ensureSize(2 * (start + elements.size()), true);
    }
    int at = start;
    for (Object element : elements) {
      set(child, at++, element);
    }
  }
}
