package restate.table.iceberg;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.util.PropertyUtil;
import restate.config.Address;
import restate.config.CatalogSettings;
import restate.config.IcebergSettings;
import restate.config.TableSettings;
import restate.error.Failure;
import restate.error.Wording;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.PartitionKeys;
import restate.table.TablePlan;
import restate.table.iceberg.schema.IcebergTypes;
import restate.table.iceberg.schema.SchemaPlan;

/** Checks whether Iceberg could create the planned table, without a catalog. */
record IcebergFit(TablePlan plan) {
  void check() {
    TableSettings settings = plan.settings();
    List<Column> storable = new ArrayList<>();
    for (Column column : settings.columns()) {
      if (plan.check(() -> SchemaPlan.plainTypeOf(settings, column), TablePlan.keyOf(column))) {
        storable.add(column);
      }
    }
    plan.eventTime()
        .filter(time -> time.type().isText())
        .ifPresent(
            time -> plan.check(() -> SchemaPlan.checkTime(settings, time), TablePlan.keyOf(time)));
    storable.add(new Column(PartitionKeys.PROCESS_TIME, ColumnType.STRING));
    IcebergSettings.of(settings)
        .properties()
        .forEach((key, value) -> checkProperty(key, value, storable));
    if (plan.scope() == TablePlan.Scope.EVERY_COMMAND && settings.location().isEmpty()) {
      warehouse().ifPresent(folder -> plan.faults().check(() -> checkWarehouse(folder)));
    }
  }

  private void checkProperty(String key, String value, List<Column> columns) {
    boolean hasAllColumns = plan.hasColumns() && !plan.settings().source().read().addsColumns();
    if (key.startsWith(TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX) && !hasAllColumns) {
      return;
    }
    try {
      TableMetadata draft =
          TableMetadata.newTableMetadata(
              IcebergTypes.schema(columns), PartitionSpec.unpartitioned(), "/", Map.of(key, value));
      // Each commit reads this one, and Iceberg does not check it.
      PropertyUtil.propertyAsInt(draft.properties(), TableProperties.MIN_SNAPSHOTS_TO_KEEP, 1);
    } catch (IllegalArgumentException | ValidationException e) {
      String reason = Failure.reason(e).replaceFirst(" in schema table \\{$", "");
      String message = Wording.printable("Iceberg refuses " + key + ": " + reason + ".");
      plan.faults().add(plan.settings().fault(message, "iceberg", "properties", key));
    }
  }

  /** A REST catalog's warehouse is only a name. */
  private Optional<Address> warehouse() {
    CatalogSettings catalog = IcebergSettings.of(plan.settings()).catalog();
    return Optional.ofNullable(catalog.plain().get("warehouse"))
        .filter(any -> catalog.type() != CatalogSettings.Type.REST)
        .map(Address::ofUri);
  }

  private void checkWarehouse(Address folder) {
    plan.settings().checkOutsideLanding(folder, "iceberg", "catalog", "warehouse");
  }
}
