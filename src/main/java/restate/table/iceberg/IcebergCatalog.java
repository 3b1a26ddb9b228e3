package restate.table.iceberg;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.Schema;
import restate.config.CatalogSettings;
import restate.config.IcebergSettings;
import restate.config.TableSettings;
import restate.datafile.iceberg.IcebergFileForm;
import restate.datafile.iceberg.TransformKeys;
import restate.model.LayoutName;
import restate.model.PeriodId;
import restate.model.RowShape;
import restate.model.TableName;
import restate.storage.Storage;
import restate.table.EngineSnippet;
import restate.table.EventTable;
import restate.table.PlannedKeys;
import restate.table.TableAccess;
import restate.table.TableCatalog;
import restate.table.TablePlan;
import restate.table.TableSchema;
import restate.table.TableSurvey;
import restate.table.iceberg.catalog.CatalogConnector;
import restate.table.iceberg.catalog.CatalogSession;
import restate.table.iceberg.core.IcebergTable;
import restate.table.iceberg.engines.EngineSnippets;
import restate.table.iceberg.scan.IcebergSurvey;
import restate.table.iceberg.schema.IcebergDescription;
import restate.table.iceberg.schema.SchemaPlan;

/** The tables of one Iceberg catalog. */
public record IcebergCatalog(CatalogConnector connector) implements TableCatalog {
  private static final PeriodId ANY_PERIOD = new PeriodId("1970010100");

  @Override
  public EventTable open(TableAccess access) {
    return new IcebergEventTable(new IcebergTable(access, connector));
  }

  @Override
  public String kind() {
    return "iceberg";
  }

  @Override
  public Optional<String> server() {
    return connector.server();
  }

  @Override
  public <R> Optional<R> survey(TableName name, Function<TableSurvey, R> work) {
    try (CatalogSession session = new CatalogSession(connector)) {
      return session
          .load(name)
          .map(table -> work.apply(new IcebergSurvey(() -> table, IcebergDescription.of(table))));
    }
  }

  @Override
  public void check(TablePlan plan) {
    if (plan.isNew()) {
      new IcebergFit(plan).check();
    }
  }

  @Override
  public void preload() {
    connector.preload();
  }

  @Override
  public List<EngineSnippet> snippets(TableSettings settings) {
    CatalogSettings catalog = IcebergSettings.of(settings).catalog();
    return EngineSnippets.of(
        connector.foundName().map(catalog::withName).orElse(catalog), settings.name());
  }

  /** These are a new table's keys. An existing one may have another spec, and a time in text. */
  @Override
  public Optional<PlannedKeys> plannedKeys(TableSettings settings, RowShape shape, boolean exists) {
    if (exists && !shape.columns().get(shape.indexOf(shape.eventTime())).type().isTime()) {
      return Optional.empty();
    }
    TableSchema wanted =
        new TableSchema(
            shape,
            settings.readSpec(shape.columns()),
            List.of(),
            List.of(),
            LayoutName.ICEBERG,
            shape.columns().size());
    SchemaPlan plan = new SchemaPlan(settings, wanted);
    Schema schema = plan.newSchema();

    TransformKeys keys = IcebergFileForm.of(schema, plan.newSpec(schema)).keys(shape);
    return Optional.of(new PlannedKeys(keys, key -> keys.path(key, ANY_PERIOD)));
  }

  @Override
  public void cancel() {
    connector.cancel();
  }

  @Override
  public Optional<String> whyNotDirect(TableName name, Storage storage) {
    return Optional.of("an Iceberg table has no routes");
  }
}
