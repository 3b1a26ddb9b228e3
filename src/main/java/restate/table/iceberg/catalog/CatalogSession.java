package restate.table.iceberg.catalog;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.model.TableName;

/** One connection to a catalog, which is made on first use, and the tables loaded through it. */
public final class CatalogSession implements AutoCloseable {
  private final CatalogConnector connector;
  private final Map<TableName, BaseTable> loaded = new HashMap<>();
  private @Nullable Catalog catalog;

  public CatalogSession(CatalogConnector connector) {
    this.connector = connector;
  }

  public CatalogConnector connector() {
    return connector;
  }

  /** Returns the table as it is now, or empty if there is none. */
  public Optional<BaseTable> load(TableName name) {
    if (catalog == null && connector.isKnownEmpty()) {
      return Optional.empty();
    }
    try {
      BaseTable table = loaded.get(name);
      if (table == null) {
        table = remember(name, catalog().loadTable(identifier(name)));
      } else {
        table.refresh();
      }
      return Optional.of(table);
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      loaded.remove(name);
      return Optional.empty();
    } catch (RuntimeException e) {
      throw failure("load " + name, e);
    }
  }

  /** Returns the table as it is now, or fails if it has been dropped. */
  public BaseTable require(TableName name) {
    return load(name)
        .orElseThrow(
            () ->
                new Failure(
                    ErrorCode.ICEBERG_FAILED,
                    name + " was dropped while restate was working on it.\nSee: restate doctor"));
  }

  /** Creates a table, and its namespace if need be. It leaves a table that exists as it is. */
  public void create(
      TableName name,
      Schema schema,
      PartitionSpec spec,
      Optional<String> location,
      Map<String, String> properties) {
    try {
      createNamespace(identifier(name).namespace());
      remember(
          name,
          catalog().createTable(identifier(name), schema, spec, location.orElse(null), properties));
    } catch (AlreadyExistsException e) {
      LoggerFactory.getLogger(CatalogSession.class).debug("Another run has created {}", name, e);
    } catch (RuntimeException e) {
      throw failure("create " + name, e);
    }
  }

  /** Returns the failure for an exception from the catalog. The action completes "Cannot ...". */
  public Failure failure(String action, RuntimeException cause) {
    return CatalogErrors.ofCall(action, connector.server(), cause);
  }

  /** Disconnects. The next call connects again. */
  @Override
  public void close() {
    loaded.clear();
    try {
      if (catalog instanceof Closeable open) {
        open.close();
      }
    } catch (IOException | RuntimeException e) {
      LoggerFactory.getLogger(CatalogSession.class).debug("Cannot close the catalog", e);
    }
    catalog = null;
  }

  private void createNamespace(Namespace namespace) {
    try {
      if (catalog() instanceof SupportsNamespaces all && !all.namespaceExists(namespace)) {
        all.createNamespace(namespace);
      }
    } catch (AlreadyExistsException e) {
      LoggerFactory.getLogger(CatalogSession.class).debug("{} exists by now", namespace, e);
    }
  }

  /** A plain table plans its scans here, and sends no reports of them to the server. */
  @CanIgnoreReturnValue
  private BaseTable remember(TableName name, Table table) {
    BaseTable plain =
        new BaseTable(((HasTableOperations) table).operations(), name.toString(), report -> {});
    loaded.put(name, plain);
    return plain;
  }

  private Catalog catalog() {
    if (catalog == null) {
      catalog = connector.connect();
    }
    return catalog;
  }

  private static TableIdentifier identifier(TableName name) {
    return TableIdentifier.of(name.database(), name.table());
  }
}
