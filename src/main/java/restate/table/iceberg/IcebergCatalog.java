package restate.table.iceberg;

import java.util.Optional;
import java.util.function.Function;
import restate.model.TableName;
import restate.storage.Storage;
import restate.table.EventTable;
import restate.table.TableAccess;
import restate.table.TableCatalog;
import restate.table.TableSurvey;
import restate.table.iceberg.catalog.CatalogConnector;
import restate.table.iceberg.catalog.CatalogSession;
import restate.table.iceberg.core.IcebergTable;
import restate.table.iceberg.scan.IcebergSurvey;
import restate.table.iceberg.schema.IcebergDescription;

/** The tables of one Iceberg catalog. */
public record IcebergCatalog(CatalogConnector connector) implements TableCatalog {
  @Override
  public EventTable open(TableAccess access) {
    return new IcebergEventTable(new IcebergTable(access, connector));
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
  public Optional<String> whyNotDirect(TableName name, Storage storage) {
    return Optional.of("an Iceberg table has no routes");
  }
}
