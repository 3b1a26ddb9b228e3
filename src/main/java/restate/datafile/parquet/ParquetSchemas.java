package restate.datafile.parquet;

import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BINARY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BOOLEAN;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.DOUBLE;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FLOAT;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT32;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT64;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT96;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.schema.ColumnOrder;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;
import restate.model.Column;
import restate.model.ColumnType;

/** Gives columns the Parquet types that Hive 3 and 4, Spark, Trino and DuckDB all read. */
public final class ParquetSchemas {
  private final TimeType times;
  private int lastId;

  /** How a timestamp is stored. */
  public enum TimeType {
    /** Microseconds on a clock with no zone, which every engine shows as they are. */
    LOCAL,
    /** Microseconds of an instant, which Hive and DuckDB shift into their own zone. */
    UTC,
    /** The only form that Hive 3 reads. */
    INT96
  }

  private ParquetSchemas(TimeType times) {
    this.times = times;
  }

  /** Numbers the fields as Iceberg does in a new table: a group's own first, and then theirs. */
  public static MessageType of(List<Column> columns, TimeType times) {
    return new MessageType("table", new ParquetSchemas(times).fields(columns));
  }

  private List<Type> fields(List<Column> columns) {
    int id = reserveIds(columns.size());
    List<Type> fields = new ArrayList<>();
    for (Column column : columns) {
      fields.add(field(column.name(), column.type(), Repetition.OPTIONAL, id++));
    }
    return fields;
  }

  /** Returns the first of these new ids. */
  private int reserveIds(int count) {
    lastId += count;
    return lastId - count + 1;
  }

  private Type field(String name, ColumnType type, Repetition repetition, int id) {
    if (type.parts().isEmpty()) {
      return primitive(type, repetition).id(id).named(name);
    }
    Types.GroupBuilder<GroupType> group = Types.buildGroup(repetition).id(id);
    return switch (type.kind()) {
      case ARRAY -> group.as(LogicalTypeAnnotation.listType()).addField(elements(type)).named(name);
      case MAP -> group.as(LogicalTypeAnnotation.mapType()).addField(entries(type)).named(name);
      default -> group.addFields(fields(type.parts()).toArray(Type[]::new)).named(name);
    };
  }

  private Type elements(ColumnType array) {
    Type element = field("element", array.part(0), Repetition.OPTIONAL, reserveIds(1));
    return new GroupType(Repetition.REPEATED, "list", element);
  }

  private Type entries(ColumnType map) {
    int id = reserveIds(2);
    Type key = field("key", map.part(0), Repetition.REQUIRED, id);
    Type value = field("value", map.part(1), Repetition.OPTIONAL, id + 1);
    return new GroupType(Repetition.REPEATED, "key_value", key, value);
  }

  private Types.PrimitiveBuilder<PrimitiveType> primitive(ColumnType type, Repetition repetition) {
    return switch (type.kind()) {
      case BOOLEAN -> Types.primitive(BOOLEAN, repetition);
      case TINYINT ->
          Types.primitive(INT32, repetition).as(LogicalTypeAnnotation.intType(Byte.SIZE, true));
      case SMALLINT ->
          Types.primitive(INT32, repetition).as(LogicalTypeAnnotation.intType(Short.SIZE, true));
      case INT -> Types.primitive(INT32, repetition);
      case BIGINT -> Types.primitive(INT64, repetition);
      // Older readers do not know the library's default order for floats.
      case FLOAT -> Types.primitive(FLOAT, repetition).columnOrder(ColumnOrder.typeDefined());
      case DOUBLE -> Types.primitive(DOUBLE, repetition).columnOrder(ColumnOrder.typeDefined());
      // Hive 3 reads no decimal from INT32 or INT64.
      case DECIMAL ->
          Types.primitive(FIXED_LEN_BYTE_ARRAY, repetition)
              .length(BigInteger.TEN.pow(type.size()).bitLength() / Byte.SIZE + 1)
              .as(LogicalTypeAnnotation.decimalType(type.scale(), type.size()));
      case STRING, VARCHAR, CHAR, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          Types.primitive(BINARY, repetition).as(LogicalTypeAnnotation.stringType());
      case BINARY -> Types.primitive(BINARY, repetition);
      case DATE -> Types.primitive(INT32, repetition).as(LogicalTypeAnnotation.dateType());
      case TIMESTAMP ->
          times == TimeType.INT96
              ? Types.primitive(INT96, repetition)
              : Types.primitive(INT64, repetition)
                  .as(
                      LogicalTypeAnnotation.timestampType(
                          times == TimeType.UTC, LogicalTypeAnnotation.TimeUnit.MICROS));
      case ARRAY, MAP, STRUCT -> throw new IllegalArgumentException(type + " is not primitive");
    };
  }
}
