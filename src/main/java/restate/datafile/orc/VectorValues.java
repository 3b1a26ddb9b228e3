package restate.datafile.orc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MapColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MultiValuedColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.jspecify.annotations.Nullable;
import restate.model.ColumnType;

/** Takes typed values out of ORC's column vectors. It is the inverse of {@link Vectors}. */
final class VectorValues {
  private VectorValues() {}

  static boolean isNull(ColumnVector vector, int row) {
    return !vector.noNulls && vector.isNull[vector.isRepeating ? 0 : row];
  }

  static @Nullable Object get(ColumnVector vector, ColumnType type, int row) {
    if (isNull(vector, row)) {
      return null;
    }
    int at = vector.isRepeating ? 0 : row;
    return switch (type.kind()) {
      case BOOLEAN -> ((LongColumnVector) vector).vector[at] != 0;
      case TINYINT, SMALLINT, INT, BIGINT -> ((LongColumnVector) vector).vector[at];
      case FLOAT -> (float) ((DoubleColumnVector) vector).vector[at];
      case DOUBLE -> ((DoubleColumnVector) vector).vector[at];
      case DECIMAL -> decimal((DecimalColumnVector) vector, at).setScale(type.scale());
      case STRING, VARCHAR, CHAR, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          new String(bytes((BytesColumnVector) vector, at), UTF_8);
      case BINARY -> bytes((BytesColumnVector) vector, at);
      case DATE -> LocalDate.ofEpochDay(((LongColumnVector) vector).vector[at]);
      case TIMESTAMP -> time((TimestampColumnVector) vector, at);
      case ARRAY -> list((ListColumnVector) vector, type, at);
      case MAP -> map((MapColumnVector) vector, type, at);
      case STRUCT -> struct((StructColumnVector) vector, type, row);
    };
  }

  private static BigDecimal decimal(DecimalColumnVector vector, int at) {
    return vector.vector[at].getHiveDecimal().bigDecimalValue();
  }

  private static byte[] bytes(BytesColumnVector vector, int at) {
    int start = vector.start[at];
    int end = start + vector.length[at];
    return start == end ? new byte[0] : Arrays.copyOfRange(vector.vector[at], start, end);
  }

  private static Instant time(TimestampColumnVector vector, int at) {
    return Instant.ofEpochSecond(Math.floorDiv(vector.time[at], 1000), vector.nanos[at]);
  }

  private static List<@Nullable Object> list(ListColumnVector vector, ColumnType type, int at) {
    List<@Nullable Object> elements = new ArrayList<>();
    for (int child = (int) vector.offsets[at]; child < end(vector, at); child++) {
      elements.add(get(vector.child, type.part(0), child));
    }
    return elements;
  }

  private static Map<?, ?> map(MapColumnVector vector, ColumnType type, int at) {
    Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
    for (int child = (int) vector.offsets[at]; child < end(vector, at); child++) {
      entries.put(get(vector.keys, type.part(0), child), get(vector.values, type.part(1), child));
    }
    return entries;
  }

  private static Map<?, ?> struct(StructColumnVector vector, ColumnType type, int row) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (int field = 0; field < vector.fields.length; field++) {
      fields.put(type.parts().get(field).name(), get(vector.fields[field], type.part(field), row));
    }
    return fields;
  }

  private static long end(MultiValuedColumnVector vector, int at) {
    return vector.offsets[at] + vector.lengths[at];
  }
}
