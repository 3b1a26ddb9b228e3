package restate.table.iceberg.scan;

import com.google.common.collect.Lists;
import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;
import restate.datafile.iceberg.IcebergNames;
import restate.model.Column;
import restate.model.ColumnType;

/** Gives the values of Iceberg's generic records the types that a {@link Row} has. */
final class RecordValues {
  private final List<Column> columns;

  /** Where a record has each column, or -1. */
  private final int[] positions;

  RecordValues(Schema schema, List<Column> columns) {
    List<String> names = Lists.transform(schema.columns(), IcebergNames::ofColumn);
    this.columns = columns;
    this.positions = columns.stream().map(Column::name).mapToInt(names::indexOf).toArray();
  }

  /** Returns the record's values for the columns, with null for one that it lacks. */
  @Nullable Object[] of(Record record) {
    @Nullable Object[] values = new Object[positions.length];
    for (int at = 0; at < values.length; at++) {
      values[at] =
          positions[at] < 0 ? null : typed(record.get(positions[at]), columns.get(at).type());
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
    for (Column part : parts) {
      fields.put(part.name(), typed(valueOf(struct, part.name()), part.type()));
    }
    return fields;
  }

  private static @Nullable Object valueOf(Record struct, String name) {
    Types.NestedField usual = struct.struct().caseInsensitiveField(name);
    if (usual != null) {
      return struct.getField(usual.name());
    }
    int at = Lists.transform(struct.struct().fields(), IcebergNames::ofStructField).indexOf(name);
    return at < 0 ? null : struct.get(at);
  }
}
