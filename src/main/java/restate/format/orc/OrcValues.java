package restate.format.orc;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MapColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.UnionColumnVector;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;
import restate.format.record.BadFileException;
import restate.format.record.InputLimits;
import restate.format.record.RawRecord;
import restate.format.record.TextBytes;
import restate.format.record.TypedValue;
import restate.format.record.UnionChoice;

/** Takes one record's values out of ORC's column vectors, as those of a {@link RawRecord}. */
final class OrcValues {
  private int count;

  List<@Nullable Object> fields(
      ColumnVector[] vectors,
      TypeDescription struct,
      IntFunction<UnionChoice> unions,
      int row,
      int depth) {
    List<@Nullable Object> values = new ArrayList<>(vectors.length);
    for (ColumnVector vector : vectors) {
      int at = values.size();
      values.add(value(vector, struct.getChildren().get(at), unions.apply(at), row, depth + 1));
    }
    return values;
  }

  @Nullable Object value(
      ColumnVector vector, TypeDescription type, UnionChoice unions, int position, int depth) {
    if (depth > InputLimits.DEPTH) {
      throw InputLimits.tooDeep();
    }
    if (++count > InputLimits.NESTED_VALUES) {
      throw InputLimits.tooMany();
    }
    int row = vector.isRepeating ? 0 : position;
    if (!vector.noNulls && vector.isNull[row]) {
      return null;
    }
    return switch (type.getCategory()) {
      case BOOLEAN ->
          TypedValue.of(TypedValue.Kind.BOOLEAN, ((LongColumnVector) vector).vector[row] != 0);
      case BYTE, SHORT, INT, LONG ->
          TypedValue.of(TypedValue.Kind.NUMBER, ((LongColumnVector) vector).vector[row]);
      case FLOAT ->
          TypedValue.of(TypedValue.Kind.FLOAT, (float) ((DoubleColumnVector) vector).vector[row]);
      case DOUBLE ->
          TypedValue.of(TypedValue.Kind.NUMBER, ((DoubleColumnVector) vector).vector[row]);
      case DECIMAL ->
          decimal(
              ((DecimalColumnVector) vector).vector[row].getHiveDecimal().bigDecimalValue(), type);
      case STRING, VARCHAR, CHAR -> TextBytes.of(bytes((BytesColumnVector) vector, row));
      case BINARY, Geometry, Geography -> bytes((BytesColumnVector) vector, row);
      case DATE -> TypedValue.date(((LongColumnVector) vector).vector[row]);
      case TIMESTAMP, TIMESTAMP_INSTANT -> timestamp((TimestampColumnVector) vector, type, row);
      case LIST -> list((ListColumnVector) vector, type, unions, row, depth + 1);
      case MAP -> map((MapColumnVector) vector, type, unions, row, depth + 1);
      case STRUCT ->
          RawRecord.byName(
              type.getFieldNames(),
              fields(
                  ((StructColumnVector) vector).fields,
                  type,
                  at -> unions.inField(type.getFieldNames().get(at)),
                  position,
                  depth));
      case UNION -> union((UnionColumnVector) vector, type, unions, position, depth + 1);
    };
  }

  private @Nullable Object union(
      UnionColumnVector vector, TypeDescription type, UnionChoice unions, int position, int depth) {
    int tag = vector.tags[vector.isRepeating ? 0 : position];
    return unions.valueOf(
        type,
        OrcValues::branches,
        tag,
        inner -> value(vector.fields[tag], type.getChildren().get(tag), inner, position, depth));
  }

  /** The branches have only numbers, which are named as by Hive's {@code extract_union}. */
  private static UnionChoice.Branches branches(TypeDescription union) {
    List<TypeDescription> types = union.getChildren();
    return new UnionChoice.Branches(
        IntStream.range(0, types.size()).mapToObj(tag -> "tag_" + tag).toList(),
        types.stream()
            .filter(type -> type.getCategory() == TypeDescription.Category.STRUCT)
            .flatMap(struct -> struct.getFieldNames().stream())
            .toList(),
        types.stream().map(TypeDescription::getCategory).distinct().count() < types.size());
  }

  private List<@Nullable Object> list(
      ListColumnVector vector, TypeDescription type, UnionChoice unions, int row, int depth) {
    List<@Nullable Object> elements = new ArrayList<>();
    for (int i = 0; i < vector.lengths[row]; i++) {
      elements.add(
          value(
              vector.child,
              type.getChildren().get(0),
              unions,
              (int) vector.offsets[row] + i,
              depth));
    }
    return elements;
  }

  private Map<@Nullable Object, @Nullable Object> map(
      MapColumnVector vector, TypeDescription type, UnionChoice unions, int row, int depth) {
    Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
    for (int i = 0; i < vector.lengths[row]; i++) {
      int at = (int) vector.offsets[row] + i;
      Object key = value(vector.keys, type.getChildren().get(0), unions, at, depth);
      entries.put(
          key, value(vector.values, type.getChildren().get(1), unions.inEntry(key), at, depth));
    }
    return entries;
  }

  private static TypedValue decimal(BigDecimal value, TypeDescription type) {
    return TypedValue.of(
        TypedValue.Kind.DECIMAL, value.setScale(Math.max(type.getScale(), value.scale())));
  }

  /** A plain ORC timestamp is the writer's wall-clock time, without a zone. */
  private static TypedValue timestamp(TimestampColumnVector vector, TypeDescription type, int row) {
    Instant time = Instant.ofEpochSecond(Math.floorDiv(vector.time[row], 1000), vector.nanos[row]);
    return TypedValue.of(
        TypedValue.Kind.TIMESTAMP,
        type.getCategory() == TypeDescription.Category.TIMESTAMP
            ? LocalDateTime.ofInstant(time, ZoneOffset.UTC)
            : time);
  }

  private static byte[] bytes(BytesColumnVector vector, int row) {
    if (vector.length[row] > InputLimits.RECORD_BYTES) {
      throw new BadFileException(
          "a value is longer than the limit of " + (InputLimits.RECORD_BYTES >> 20) + " MiB");
    }
    return vector.length[row] == 0
        ? new byte[0]
        : Arrays.copyOfRange(
            vector.vector[row], vector.start[row], vector.start[row] + vector.length[row]);
  }
}
