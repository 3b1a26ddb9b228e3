package restate.table.iceberg.metastore.client;

import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.common.DynFields;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.hive.HiveCatalog;
import org.apache.iceberg.hive.HiveTableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.thrift.TException;

/** Iceberg's catalog, on restate's file systems and on a {@link MetastoreConnection}. */
final class MetastoreCatalog extends HiveCatalog {
  private final FileIO files;
  private final MetastoreConnection connection;

  MetastoreCatalog(Configuration settings, FileIO files, Runnable login) {
    this.files = files;
    this.connection = new MetastoreConnection(settings, login);
    setConf(settings);
  }

  @Override
  public void initialize(String name, Map<String, String> properties) {
    super.initialize(name, properties);
    // Iceberg's own pool has no setter. It would be shared by tables that have different logins.
    DynFields.builder().hiddenImpl(HiveCatalog.class, "clients").build(this).set(connection);
  }

  @Override
  public TableOperations newTableOps(TableIdentifier table) {
    return new HiveTableOperations(
        getConf(), connection, files, null, name(), table.namespace().level(0), table.name()) {
      @Override
      protected void doCommit(TableMetadata base, TableMetadata metadata) {
        try {
          super.doCommit(base, metadata);
        } catch (CommitFailedException e) {
          throw e.getCause() instanceof ForbiddenException refusal ? refusal : e;
        }
      }
    };
  }

  /** Without a {@code warehouse}, the metastore chooses the folder. Iceberg would fail. */
  @Override
  public void createNamespace(Namespace namespace, Map<String, String> metadata) {
    if (properties().containsKey("warehouse")) {
      super.createNamespace(namespace, metadata);
      return;
    }
    try {
      connection.client().createDatabase(new Database(namespace.level(0), null, null, metadata));
    } catch (org.apache.hadoop.hive.metastore.api.AlreadyExistsException e) {
      throw new AlreadyExistsException(e, "%s exists", namespace);
    } catch (TException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() throws IOException {
    connection.close();
    files.close();
    super.close();
  }
}
