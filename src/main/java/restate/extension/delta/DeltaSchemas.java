package restate.extension.delta;

import com.google.common.collect.Iterables;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.BinaryType;
import io.delta.kernel.types.BooleanType;
import io.delta.kernel.types.ByteType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DateType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.DoubleType;
import io.delta.kernel.types.FloatType;
import io.delta.kernel.types.IntegerType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.ShortType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampNTZType;
import io.delta.kernel.types.TimestampType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import restate.format.parquet.ParquetFooters;
import restate.model.Column;
import restate.model.ColumnType;

/**
 * Maps Hive and Parquet types to Delta types. If there is no mapping, an {@link
 * IllegalArgumentException} says why.
 */
final class DeltaSchemas {

  private DeltaSchemas() {}

  static StructType of(List<Column> columns, DataType timestamps) {
    return new StructType(
        columns.stream()
            .map(column -> field(column.name(), of(column.type(), timestamps)))
            .toList());
  }

  static StructType of(GroupType group) {
    List<StructField> fields = new ArrayList<>();
    for (Type field : group.getFields()) {
      boolean repeats = field.isRepetition(Type.Repetition.REPEATED);
      fields.add(field(field.getName(), repeats ? new ArrayType(of(field), true) : of(field)));
    }
    return new StructType(fields);
  }

  /**
   * Returns whether the type is or contains a {@code timestamp}, as opposed to one with no zone.
   */
  static boolean hasZonedTimes(DataType type) {
    if (type instanceof StructType struct) {
      return struct.fields().stream()
          .map(StructField::getDataType)
          .anyMatch(DeltaSchemas::hasZonedTimes);
    } else if (type instanceof MapType map) {
      return hasZonedTimes(map.getKeyType()) || hasZonedTimes(map.getValueType());
    }
    return type instanceof ArrayType array
        ? hasZonedTimes(array.getElementType())
        : type instanceof TimestampType;
  }

  /**
   * Merges two schemas. A field that is in both must have the same type, or be a struct in both.
   */
  static StructType merge(StructType one, StructType other) {
    Map<String, StructField> fields = new LinkedHashMap<>();
    for (StructField field : Iterables.concat(one.fields(), other.fields())) {
      fields.merge(field.getName(), field, DeltaSchemas::mergeField);
    }
    return new StructType(List.copyOf(fields.values()));
  }

  private static StructField mergeField(StructField first, StructField second) {
    DataType known = first.getDataType();
    DataType found = second.getDataType();
    if (known instanceof StructType struct && found instanceof StructType more) {
      return field(first.getName(), merge(struct, more));
    }
    if (!known.equals(found)) {
      throw new IllegalArgumentException(
          first.getName() + " is " + found + " here, and " + known + " in another file");
    }
    return first;
  }

  private static StructField field(String name, DataType type) {
    CopyColumns.checkName(name);
    return new StructField(name, type, true);
  }

  static DataType of(ColumnType type, DataType timestamps) {
    return switch (type.kind()) {
      case BOOLEAN -> BooleanType.BOOLEAN;
      case TINYINT -> ByteType.BYTE;
      case SMALLINT -> ShortType.SHORT;
      case INT -> IntegerType.INTEGER;
      case BIGINT -> LongType.LONG;
      case FLOAT -> FloatType.FLOAT;
      case DOUBLE -> DoubleType.DOUBLE;
      case DECIMAL -> new DecimalType(type.size(), type.scale());
      case STRING, VARCHAR, CHAR -> StringType.STRING;
      case BINARY -> BinaryType.BINARY;
      case DATE -> DateType.DATE;
      case TIMESTAMP -> timestamps;
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          throw new IllegalArgumentException("a " + type + " cannot be written as Parquet");
      case ARRAY -> new ArrayType(of(type.part(0), timestamps), true);
      case MAP -> new MapType(of(type.part(0), timestamps), of(type.part(1), timestamps), true);
      case STRUCT -> of(type.parts(), timestamps);
    };
  }

  private static DataType of(Type type) {
    if (type.isPrimitive()) {
      return of(type.asPrimitiveType());
    }
    GroupType group = type.asGroupType();
    LogicalTypeAnnotation logical = group.getLogicalTypeAnnotation();
    if (logical instanceof LogicalTypeAnnotation.ListLogicalTypeAnnotation) {
      Type repeated = group.getType(0);

      Type element =
          ParquetFooters.repeatsItsElement(group) ? repeated : repeated.asGroupType().getType(0);
      return new ArrayType(of(element), true);
    }
    if (logical instanceof LogicalTypeAnnotation.MapLogicalTypeAnnotation
        || logical instanceof LogicalTypeAnnotation.MapKeyValueTypeAnnotation) {
      GroupType entry = group.getType(0).asGroupType();
      return new MapType(of(entry.getType(0)), of(entry.getType(1)), true);
    }
    return of(group);
  }

  private static DataType of(PrimitiveType type) {
    LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
    if (logical == null) {
      return switch (type.getPrimitiveTypeName()) {
        case BOOLEAN -> BooleanType.BOOLEAN;
        case INT32 -> IntegerType.INTEGER;
        case INT64 -> LongType.LONG;
        case INT96 -> TimestampType.TIMESTAMP;
        case FLOAT -> FloatType.FLOAT;
        case DOUBLE -> DoubleType.DOUBLE;
        case BINARY, FIXED_LEN_BYTE_ARRAY -> BinaryType.BINARY;
      };
    }
    if (logical instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal) {
      return new DecimalType(decimal.getPrecision(), decimal.getScale());
    }
    return switch (logical.toString()) {
      case "STRING", "ENUM", "JSON" -> StringType.STRING;
      case "DATE" -> DateType.DATE;
      case "TIMESTAMP(MILLIS,true)", "TIMESTAMP(MICROS,true)" -> TimestampType.TIMESTAMP;
      case "TIMESTAMP(MILLIS,false)", "TIMESTAMP(MICROS,false)" -> TimestampNTZType.TIMESTAMP_NTZ;
      case "INTEGER(8,true)" -> ByteType.BYTE;
      case "INTEGER(16,true)", "INTEGER(8,false)" -> ShortType.SHORT;
      case "INTEGER(32,true)", "INTEGER(16,false)" -> IntegerType.INTEGER;
      case "INTEGER(64,true)" -> LongType.LONG;
      default ->
          throw new IllegalArgumentException(
              type.getName() + " is " + logical + ", for which Delta has no type");
    };
  }
}
