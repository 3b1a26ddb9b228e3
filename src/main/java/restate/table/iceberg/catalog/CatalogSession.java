package restate.table.iceberg.catalog;

import java.io.Closeable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.io.IOUtils;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchIcebergTableException;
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
  private final Set<TableName> ofOtherKinds = new HashSet<>();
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
    BaseTable known = loaded.remove(name);
    ofOtherKinds.remove(name);
    try {
      BaseTable table = known != null && refresh(known) ? known : loadAnew(name);
      loaded.put(name, table);
      return Optional.of(table);
    } catch (NoSuchIcebergTableException e) {
      ofOtherKinds.add(name);
      return Optional.empty();
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      return Optional.empty();
    } catch (RuntimeException e) {
      throw failure("load " + name, e);
    }
  }

  /** Does the same, but also returns empty if another table has since taken the name. */
  public Optional<BaseTable> load(TableName name, String uuid) {
    return load(name).filter(table -> uuid.equals("" + table.operations().current().uuid()));
  }

  /** Returns true if the last load of this name found a table that is not Iceberg's. */
  public boolean isOfAnotherKind(TableName name) {
    return ofOtherKinds.contains(name);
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
    TableIdentifier identifier = identifier(name);
    try {
      connector.install();
      Catalog open = catalog();
      connector.ask(
          () -> {
            createNamespace(open, identifier.namespace());
            return open.createTable(identifier, schema, spec, location.orElse(null), properties);
          });
    } catch (AlreadyExistsException e) {
      LoggerFactory.getLogger(CatalogSession.class).debug("Another run has created {}", name, e);
    } catch (NoSuchNamespaceException e) {
      throw new Failure(
          ErrorCode.CONFIG,
          "The catalog has no namespace "
              + name.database()
              + ", and does not let restate create it.\nHave it created, or name another in table.",
          e);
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
    if (catalog instanceof Closeable open) {
      try {
        connector.send(() -> IOUtils.closeStream(open));
      } catch (RuntimeException e) {
        LoggerFactory.getLogger(CatalogSession.class).debug("Cannot close the catalog", e);
      }
    }
    catalog = null;
  }

  /** Rights may be given for tables alone, so the table's creation decides. */
  private static void createNamespace(Catalog catalog, Namespace namespace) {
    try {
      if (catalog instanceof SupportsNamespaces all && !all.namespaceExists(namespace)) {
        all.createNamespace(namespace);
      }
    } catch (AlreadyExistsException | ForbiddenException e) {
      LoggerFactory.getLogger(CatalogSession.class).debug("{} was not created", namespace, e);
    }
  }

  /** Returns false if the table has been dropped, or another has taken its name. */
  private static boolean refresh(BaseTable table) {
    try {
      table.refresh();
      return true;
    } catch (Failure e) {
      if (e.getCause() instanceof NoSuchTableException
          || e.getCause() instanceof NoSuchNamespaceException
          || e.getCause() instanceof IllegalStateException) {
        return false;
      }
      throw e;
    }
  }

  /** A plain table plans its scans here, and sends no reports of them to the server. */
  private BaseTable loadAnew(TableName name) {
    Catalog open = catalog();
    Table table = connector.ask(() -> open.loadTable(identifier(name)));
    if (!(table instanceof BaseTable real)) {
      // Iceberg takes db.files, for one, as a view of the metadata of a table named db.
      throw new NoSuchTableException("%s is no table", name);
    }
    return new BaseTable(
        new GuardedOperations(this, name, real.operations()), name.toString(), report -> {});
  }

  private Catalog catalog() {
    if (catalog == null) {
      catalog = connector.ask(connector::connect);
    }
    return catalog;
  }

  private static TableIdentifier identifier(TableName name) {
    return TableIdentifier.of(name.database(), name.table());
  }
}
