package restate.input.avro;

import java.nio.ByteBuffer;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;
import restate.input.InputLimits;
import restate.input.RawRecord;
import restate.input.TextBytes;
import restate.input.TypedValue;

/** Converts Avro values to the values of a {@link RawRecord}. */
public final class AvroValues {
  private AvroValues() {}

  public static List<@Nullable Object> fields(GenericRecord record, int depth) {
    List<@Nullable Object> values = new ArrayList<>();
    for (Schema.Field field : record.getSchema().getFields()) {
      values.add(value(record.get(field.pos()), field.schema(), depth + 1));
    }
    return values;
  }

  static @Nullable Object value(@Nullable Object value, Schema schema, int depth) {
    if (depth > InputLimits.DEPTH) {
      throw InputLimits.tooDeep();
    }
    if (value == null) {
      return null;
    }
    return switch (schema.getType()) {
      case UNION ->
          value(value, schema.getTypes().get(GenericData.get().resolveUnion(schema, value)), depth);
      case RECORD ->
          RawRecord.byName(
              schema.getFields().stream().map(Schema.Field::name).toList(),
              fields((GenericRecord) value, depth));
      case ARRAY -> {
        List<@Nullable Object> elements = new ArrayList<>();
        ((Collection<?>) value)
            .forEach(element -> elements.add(value(element, schema.getElementType(), depth + 1)));
        yield elements;
      }
      case MAP -> {
        Map<String, @Nullable Object> entries = new TreeMap<>();
        ((Map<?, ?>) value)
            .forEach(
                (key, entry) ->
                    entries.put(key.toString(), value(entry, schema.getValueType(), depth + 1)));
        yield entries;
      }
      case STRING ->
          value instanceof Utf8 text
              ? TextBytes.of(Arrays.copyOf(text.getBytes(), text.getByteLength()))
              : value.toString();
      case BYTES, FIXED -> binary(value, schema.getLogicalType());
      case INT, LONG -> whole(((Number) value).longValue(), schema.getLogicalType());
      case FLOAT -> TypedValue.of(TypedValue.Kind.FLOAT, value);
      case DOUBLE -> TypedValue.of(TypedValue.Kind.NUMBER, value);
      case BOOLEAN -> TypedValue.of(TypedValue.Kind.BOOLEAN, value);
      case ENUM, NULL -> value.toString();
    };
  }

  private static Object binary(Object value, @Nullable LogicalType logical) {
    byte[] bytes;
    if (value instanceof GenericFixed fixed) {
      bytes = fixed.bytes().clone();
    } else {
      bytes = new byte[((ByteBuffer) value).remaining()];
      ((ByteBuffer) value).duplicate().get(bytes);
    }
    if (logical instanceof LogicalTypes.Decimal decimal) {
      return TypedValue.decimal(bytes, decimal.getScale());
    }
    return logical != null && logical.getName().equals("uuid") ? TextBytes.uuid(bytes) : bytes;
  }

  private static Object whole(long value, @Nullable LogicalType logical) {
    String name = logical == null ? "" : logical.getName();
    if (name.equals("date")) {
      return TypedValue.date(value);
    }
    if (!name.contains("time")) {
      return TypedValue.of(TypedValue.Kind.NUMBER, value);
    }
    ChronoUnit unit = unitOf(name);
    return name.startsWith("time-")
        ? TypedValue.timeOfDay(value, unit)
        : TypedValue.timestamp(value, unit, name.startsWith("local"));
  }

  /** Returns the unit that ends the name of a logical type, such as {@code timestamp-millis}. */
  static ChronoUnit unitOf(String logicalType) {
    return ChronoUnit.valueOf(
        logicalType.substring(logicalType.lastIndexOf('-') + 1).toUpperCase(Locale.ROOT));
  }
}
