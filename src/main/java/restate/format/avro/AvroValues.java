package restate.format.avro;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import java.nio.ByteBuffer;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;
import restate.format.record.DeclaredMap;
import restate.format.record.FieldNames;
import restate.format.record.InputLimits;
import restate.format.record.RawRecord;
import restate.format.record.TextBytes;
import restate.format.record.TypedValue;
import restate.format.record.UnionChoice;

/** Converts Avro values to the values of a {@link RawRecord}. */
final class AvroValues {
  private static final Set<Schema.Type> NAMED =
      Set.of(Schema.Type.RECORD, Schema.Type.ENUM, Schema.Type.FIXED);

  private AvroValues() {}

  /** Returns a record's values. The list has the choice for each of its fields. */
  static List<@Nullable Object> fields(GenericRecord record, List<UnionChoice> unions) {
    return fields(record, field -> unions.get(field.pos()), 0);
  }

  private static List<@Nullable Object> fields(
      GenericRecord record, Function<Schema.Field, UnionChoice> unions, int depth) {
    List<@Nullable Object> values = new ArrayList<>();
    for (Schema.Field field : record.getSchema().getFields()) {
      values.add(value(record.get(field.pos()), field.schema(), unions.apply(field), depth + 1));
    }
    return values;
  }

  static @Nullable Object value(
      @Nullable Object value, Schema schema, UnionChoice unions, int depth) {
    if (depth > InputLimits.DEPTH) {
      throw InputLimits.tooDeep();
    }
    if (value == null) {
      return null;
    }
    return switch (schema.getType()) {
      case UNION -> {
        int branch = GenericData.get().resolveUnion(schema, value);
        yield unions.valueOf(
            schema,
            AvroValues::branches,
            branch,
            inner -> value(value, schema.getTypes().get(branch), inner, depth));
      }
      case RECORD ->
          RawRecord.byName(
              schema.getFields().stream().map(Schema.Field::name).toList(),
              fields((GenericRecord) value, field -> unions.inField(field.name()), depth));
      case ARRAY -> {
        List<@Nullable Object> elements = new ArrayList<>();
        for (Object element : (Collection<?>) value) {
          elements.add(value(element, schema.getElementType(), unions, depth + 1));
        }
        yield elements;
      }
      case MAP -> {
        Map<String, @Nullable Object> entries = new TreeMap<>();
        for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
          String key = entry.getKey().toString();
          entries.put(
              key, value(entry.getValue(), schema.getValueType(), unions.inEntry(key), depth + 1));
        }
        yield new DeclaredMap(entries);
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

  /** A branch goes by its short name, unless that would also match another branch. */
  static UnionChoice.Branches branches(Schema union) {
    List<Schema> types = union.getTypes();
    Multiset<String> shortNames =
        HashMultiset.create(Lists.transform(types, type -> FieldNames.essence(type.getName())));
    List<String> names = new ArrayList<>();
    for (Schema type : types) {
      boolean shared = shortNames.count(FieldNames.essence(type.getName())) > 1;
      String name = shared ? type.getFullName().replace('.', '_') : type.getName();
      names.add(
          type.getType() == Schema.Type.NULL
              ? ""
              : names.contains(name) ? name + "_" + names.size() : name);
    }
    return new UnionChoice.Branches(
        names,
        types.stream()
            .filter(type -> type.getType() == Schema.Type.RECORD)
            .flatMap(record -> record.getFields().stream())
            .map(Schema.Field::name)
            .toList(),
        types.stream().filter(type -> NAMED.contains(type.getType())).count() > 1);
  }

  private static Object binary(Object value, @Nullable LogicalType logical) {
    byte[] bytes =
        value instanceof GenericFixed fixed
            ? fixed.bytes().clone()
            : TextBytes.copy((ByteBuffer) value);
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
