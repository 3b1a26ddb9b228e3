package restate.table.iceberg.schema;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import restate.datafile.iceberg.IcebergNames;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.PartitionKeys;
import restate.model.StorageLimits;

/** Maps column types to Iceberg's, and back. */
public final class IcebergTypes {
  private IcebergTypes() {}

  /**
   * Returns the type with field ids that are only distinct. Throws an {@link
   * IllegalArgumentException} with the reason if Iceberg has no such type.
   */
  static Type of(ColumnType type, IntSupplier ids) {
    return switch (type.kind()) {
      case BOOLEAN -> Types.BooleanType.get();
      case INT -> Types.IntegerType.get();
      case BIGINT -> Types.LongType.get();
      case FLOAT -> Types.FloatType.get();
      case DOUBLE -> Types.DoubleType.get();
      case DECIMAL -> Types.DecimalType.of(type.size(), type.scale());
      case STRING -> Types.StringType.get();
      case BINARY -> Types.BinaryType.get();
      case DATE -> Types.DateType.get();
      case TIMESTAMP -> Types.TimestampType.withoutZone();
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> Types.TimestampType.withZone();
      case ARRAY -> Types.ListType.ofOptional(ids.getAsInt(), of(type.part(0), ids));
      case MAP ->
          Types.MapType.ofOptional(
              ids.getAsInt(), ids.getAsInt(), of(type.part(0), ids), of(type.part(1), ids));
      case STRUCT -> struct(type.parts(), ids);
      case TINYINT, SMALLINT, VARCHAR, CHAR ->
          throw new IllegalArgumentException(
              "Iceberg has no " + type.kind() + ". Use " + (type.isText() ? "string" : "int"));
    };
  }

  /** Returns a schema of these columns, with field ids that are only distinct. */
  public static Schema schema(List<Column> columns) {
    return new Schema(struct(columns, new AtomicInteger()::incrementAndGet).fields());
  }

  private static Types.StructType struct(List<Column> columns, IntSupplier ids) {
    return Types.StructType.of(
        columns.stream()
            .map(one -> Types.NestedField.optional(ids.getAsInt(), one.name(), of(one.type(), ids)))
            .toList());
  }

  /**
   * Spells a type as a column's. A time with a zone is a {@code timestamp}, as that holds UTC. A
   * type that no column can have keeps Iceberg's name.
   */
  static String spell(Type type) {
    return switch (type.typeId()) {
      case LONG -> "bigint";
      case TIMESTAMP -> "timestamp";
      case DECIMAL -> type.toString().replace(" ", "");
      case LIST -> "array<" + spell(type.asListType().elementType()) + ">";
      case MAP ->
          "map<"
              + spell(type.asMapType().keyType())
              + ","
              + spell(type.asMapType().valueType())
              + ">";
      case STRUCT ->
          type.asStructType().fields().stream()
              .map(field -> IcebergNames.ofStructField(field) + ":" + spell(field.type()))
              .collect(joining(",", "struct<", ">"));
      default -> type.toString();
    };
  }

  /** Returns all of a schema's columns, {@code process_time} among them. */
  public static List<Column> columns(Schema schema) {
    return schema.columns().stream()
        .map(
            field ->
                new Column(IcebergNames.ofColumn(field), ColumnType.parse(spell(field.type()))))
        .toList();
  }

  /** Returns the places that cannot be null, as {@link StorageLimits#required} has them. */
  static Set<String> required(Schema schema) {
    Set<String> paths = new TreeSet<>();
    schema.columns().forEach(column -> addRequired(column, IcebergNames.ofColumn(column), paths));
    paths.remove(PartitionKeys.PROCESS_TIME);
    return paths;
  }

  private static void addRequired(Types.NestedField field, String path, Set<String> paths) {
    if (field.isRequired()) {
      paths.add(path);
    }
    Type type = field.type();
    if (type.isStructType()) {
      for (Types.NestedField part : type.asStructType().fields()) {
        addRequired(part, path + "." + IcebergNames.ofStructField(part), paths);
      }
    } else if (type.isNestedType()) {
      List<Types.NestedField> parts = type.asNestedType().fields();
      addRequired(parts.get(parts.size() - 1), path + "." + StorageLimits.ITEM, paths);
    }
  }
}
