package restate.table.iceberg.schema;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import restate.config.IcebergSettings;
import restate.config.TableSettings;
import restate.datafile.FileSchema;
import restate.datafile.iceberg.IcebergNames;
import restate.error.Wording;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.Grain;
import restate.model.RowShape;
import restate.table.TableSchema;

/**
 * Works out the Iceberg schema and partition spec that the settings ask for. Rows are written
 * before the table is created or altered, so their field ids have to be known in advance.
 */
public record SchemaPlan(TableSettings settings, TableSchema wanted) {
  /** Returns a new table's schema, with the field ids that a catalog gives it. */
  public Schema newSchema() {
    List<Column> columns =
        new FileSchema(wanted.shape().columns(), wanted.periodColumn()).inFileOrder();
    columns.forEach(this::typeOf);
    return TypeUtil.assignIncreasingFreshIds(
        IcebergTypes.schema(Lists.transform(columns, this::asDeclared)));
  }

  /** Returns a new table's spec: the event hour or day, and then the columns of partition-by. */
  @CanIgnoreReturnValue
  public PartitionSpec newSpec(Schema schema) {
    RowShape shape = wanted.shape();
    Column time = shape.columns().get(shape.indexOf(shape.eventTime()));
    checkTime(settings, time);
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    boolean byHour = shape.grain() == Grain.HOUR && time.type().kind() != ColumnType.Kind.DATE;
    String name = time.name() + (byHour ? "_hour" : "_day");
    while (schema.findField(name) != null) {
      name += "_";
    }
    if (byHour) {
      spec.hour(time.name(), name);
    } else {
      spec.day(time.name(), name);
    }
    for (String column : settings.partitionBy().map(keys -> keys.names()).orElse(List.of())) {
      if (shape.indexOf(column) < 0) {
        throw TableSchema.mismatch(
            settings, "partition-by names " + column + ", which is no column.");
      }
      spec.identity(column);
    }
    return spec.build();
  }

  /** Fails unless a new table can be partitioned by this column. */
  public static void checkTime(TableSettings settings, Column time) {
    if (!time.type().isTime()) {
      throw TableSchema.mismatch(
          settings,
          "Iceberg cannot partition by the time in " + time + ".\nMake it a timestamp in columns.");
    }
  }

  /** Returns the update that gives a table the appended and the widened columns. */
  @CanIgnoreReturnValue
  public UpdateSchema evolve(Table table) {
    UpdateSchema update = table.updateSchema();
    Schema schema = table.schema();
    for (Column column : Iterables.concat(wanted.appended(), wanted.widened())) {
      Types.NestedField stored = IcebergNames.find(schema, column.name()).orElse(null);
      if (stored == null) {
        checkNamesNoPartition(table, column);
        update.addColumn(null, column.name(), typeOf(column));
      } else {
        widen(update, schema, stored, column);
      }
    }
    return update;
  }

  private void checkNamesNoPartition(Table table, Column column) {
    if (table.specs().values().stream()
        .flatMap(spec -> spec.fields().stream())
        .anyMatch(field -> field.name().equals(column.name()))) {
      throw TableSchema.mismatch(
          settings,
          column.name()
              + " is the name of a field of its partition spec.\nGive the new column another name.");
    }
  }

  private void widen(UpdateSchema update, Schema schema, Types.NestedField stored, Column column) {
    String path = schema.findColumnName(stored.fieldId());
    Type type = stored.type();
    if (type.isNestedType()) {
      List<Types.NestedField> fields = type.asNestedType().fields();
      List<Column> parts = column.type().parts();
      for (int at = 0; at < parts.size(); at++) {
        if (at < fields.size()) {
          widen(update, schema, fields.get(at), parts.get(at));
        } else {
          update.addColumn(path, parts.get(at).name(), plainTypeOf(settings, parts.get(at)));
        }
      }
    } else if (!IcebergTypes.spell(type).equals(column.type().toString())) {
      Type.PrimitiveType wider = plainTypeOf(settings, column).asPrimitiveType();
      if (!TypeUtil.isPromotionAllowed(type, wider)) {
        throw TableSchema.mismatch(
            settings,
            "Iceberg cannot widen "
                + Wording.printable(path)
                + " from "
                + IcebergTypes.spell(type)
                + " to "
                + column.type()
                + ".\nIt widens int to bigint, float to double, and a decimal's digits before the point. Or append a new column.");
      }
      update.updateColumn(path, wider);
    }
  }

  private Column asDeclared(Column column) {
    return IcebergSettings.of(settings).zonedColumns().contains(column.name())
        ? new Column(column.name(), ColumnType.of(ColumnType.Kind.TIMESTAMP_WITH_LOCAL_TIME_ZONE))
        : column;
  }

  @CanIgnoreReturnValue
  private Type typeOf(Column column) {
    return plainTypeOf(settings, asDeclared(column));
  }

  /** Fails if Iceberg has no such type. */
  @CanIgnoreReturnValue
  public static Type plainTypeOf(TableSettings settings, Column column) {
    try {
      return IcebergTypes.of(column.type(), new AtomicInteger()::incrementAndGet);
    } catch (IllegalArgumentException e) {
      throw TableSchema.mismatch(
          settings, "it cannot have " + column + ", since " + e.getMessage() + " in columns.");
    }
  }
}
