package restate.table.iceberg.scan;

import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;
import restate.model.Column;
import restate.model.ColumnType;

/** Gives the values of Iceberg's generic records the types that a {@link Row} has. */
final class RecordValues {
  private RecordValues() {}

  /** Returns the record's values for these columns, with null for one that it lacks. */
  static @Nullable Object[] of(Record record, List<Column> columns) {
    @Nullable Object[] values = new Object[columns.size()];
    for (int at = 0; at < values.length; at++) {
      Column column = columns.get(at);
      Types.NestedField field = record.struct().caseInsensitiveField(column.name());
      values[at] = field == null ? null : typed(record.getField(field.name()), column.type());
    }
    return values;
  }

  private static @Nullable Object typed(@Nullable Object value, ColumnType type) {
    if (value == null) {
      return null;
    }
    return switch (type.kind()) {
      case TINYINT, SMALLINT, INT, BIGINT -> ((Number) value).longValue();
      case DOUBLE -> ((Number) value).doubleValue();
      case STRING, VARCHAR, CHAR -> value.toString();
      case BINARY -> ByteBuffers.toByteArray((ByteBuffer) value);
      case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          value instanceof LocalDateTime local
              ? local.toInstant(ZoneOffset.UTC)
              : ((OffsetDateTime) value).toInstant();
      case ARRAY -> ((List<?>) value).stream().map(one -> typed(one, type.part(0))).toList();
      case MAP -> entries((Map<?, ?>) value, type);
      case STRUCT -> fields((Record) value, type.parts());
      case BOOLEAN, FLOAT, DECIMAL, DATE -> value;
    };
  }

  private static Map<?, ?> entries(Map<?, ?> map, ColumnType type) {
    Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
    map.forEach((key, value) -> entries.put(typed(key, type.part(0)), typed(value, type.part(1))));
    return entries;
  }

  private static Map<?, ?> fields(Record struct, List<Column> parts) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    @Nullable Object[] values = of(struct, parts);
    for (int at = 0; at < values.length; at++) {
      fields.put(parts.get(at).name(), values[at]);
    }
    return fields;
  }
}
