package restate.input.parquet;

import com.google.common.primitives.Longs;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;
import restate.input.InputLimits;
import restate.input.RawRecord;
import restate.input.TextBytes;
import restate.input.TypedValue;

/** Converts Parquet values to the values of a {@link RawRecord}. */
final class ParquetValues {
  private static final int JULIAN_DAY_OF_1970 = 2_440_588;
  private static final Set<LogicalTypeAnnotation> TEXT =
      Set.of(
          LogicalTypeAnnotation.stringType(),
          LogicalTypeAnnotation.enumType(),
          LogicalTypeAnnotation.jsonType());

  private ParquetValues() {}

  static List<@Nullable Object> fields(Group group, int depth) {
    if (depth > InputLimits.DEPTH) {
      throw InputLimits.tooDeep();
    }
    List<@Nullable Object> values = new ArrayList<>();
    for (int field = 0; field < group.getType().getFieldCount(); field++) {
      if (group.getType().getType(field).isRepetition(Type.Repetition.REPEATED)) {
        values.add(repeated(group, field, depth));
      } else {
        values.add(
            group.getFieldRepetitionCount(field) == 0 ? null : value(group, field, 0, depth));
      }
    }
    return values;
  }

  private static List<@Nullable Object> repeated(Group group, int field, int depth) {
    List<@Nullable Object> elements = new ArrayList<>();
    for (int i = 0; i < group.getFieldRepetitionCount(field); i++) {
      elements.add(value(group, field, i, depth));
    }
    return elements;
  }

  private static Object value(Group group, int field, int index, int depth) {
    Type type = group.getType().getType(field);
    LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
    if (!type.isPrimitive()) {
      return nested(group.getGroup(field, index), logical, depth + 1);
    }
    return switch (type.asPrimitiveType().getPrimitiveTypeName()) {
      case BOOLEAN -> TypedValue.of(TypedValue.Kind.BOOLEAN, group.getBoolean(field, index));
      case FLOAT -> TypedValue.of(TypedValue.Kind.FLOAT, group.getFloat(field, index));
      case DOUBLE -> TypedValue.of(TypedValue.Kind.NUMBER, group.getDouble(field, index));
      case INT32 ->
          whole(
              isUnsigned(logical)
                  ? Integer.toUnsignedLong(group.getInteger(field, index))
                  : group.getInteger(field, index),
              logical);
      case INT64 -> whole(group.getLong(field, index), logical);
      case INT96 -> {
        NanoTime time = NanoTime.fromBinary(group.getInt96(field, index));
        yield TypedValue.of(
            TypedValue.Kind.TIMESTAMP,
            Instant.EPOCH
                .plus(Duration.ofDays((long) time.getJulianDay() - JULIAN_DAY_OF_1970))
                .plusNanos(time.getTimeOfDayNanos()));
      }
      case BINARY, FIXED_LEN_BYTE_ARRAY ->
          LogicalTypeAnnotation.float16Type().equals(logical)
              ? new TypedValue(
                  TypedValue.Kind.FLOAT,
                  type.asPrimitiveType().stringifier().stringify(group.getBinary(field, index)))
              : binary(group.getBinary(field, index).getBytes(), logical);
    };
  }

  private static Object nested(Group group, @Nullable LogicalTypeAnnotation logical, int depth) {
    GroupType type = group.getType();
    if (logical instanceof ListLogicalTypeAnnotation) {
      if (ParquetFooters.repeatsItsElement(type)) {
        return repeated(group, 0, depth);
      }
      List<@Nullable Object> elements = new ArrayList<>();
      entries(group, depth).forEach(entry -> elements.add(entry.get(0)));
      return elements;
    }
    if (logical instanceof MapLogicalTypeAnnotation
        || logical instanceof MapKeyValueTypeAnnotation) {
      Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
      entries(group, depth)
          .forEach(entry -> map.put(entry.get(0), entry.size() > 1 ? entry.get(1) : null));
      return map;
    }
    return RawRecord.byName(
        type.getFields().stream().map(Type::getName).toList(), fields(group, depth));
  }

  private static Stream<List<@Nullable Object>> entries(Group group, int depth) {
    return IntStream.range(0, group.getFieldRepetitionCount(0))
        .mapToObj(i -> fields(group.getGroup(0, i), depth));
  }

  private static Object whole(long value, @Nullable LogicalTypeAnnotation logical) {
    if (logical instanceof TimestampLogicalTypeAnnotation time) {
      return TypedValue.timestamp(
          value, ChronoUnit.valueOf(time.getUnit().name()), !time.isAdjustedToUTC());
    }
    if (logical instanceof TimeLogicalTypeAnnotation time) {
      return TypedValue.timeOfDay(value, ChronoUnit.valueOf(time.getUnit().name()));
    }
    if (logical instanceof DateLogicalTypeAnnotation) {
      return TypedValue.date(value);
    }
    if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
      return TypedValue.decimal(Longs.toByteArray(value), decimal.getScale());
    }
    return new TypedValue(
        TypedValue.Kind.NUMBER,
        isUnsigned(logical) ? Long.toUnsignedString(value) : Long.toString(value));
  }

  private static Object binary(byte[] bytes, @Nullable LogicalTypeAnnotation logical) {
    if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
      return TypedValue.decimal(bytes, decimal.getScale());
    }
    if (LogicalTypeAnnotation.uuidType().equals(logical)) {
      return TextBytes.uuid(bytes);
    }
    return logical != null && TEXT.contains(logical) ? TextBytes.of(bytes) : bytes;
  }

  private static boolean isUnsigned(@Nullable LogicalTypeAnnotation logical) {
    return logical instanceof IntLogicalTypeAnnotation whole && !whole.isSigned();
  }
}
