package restate.simulation;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.BaseMetastoreCatalog;
import org.apache.iceberg.BaseMetastoreTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;
import restate.storage.Storage;
import restate.table.iceberg.catalog.StorageFileIO;

/** An Iceberg catalog that keeps the location of each table's metadata, as JDBC and Hive do. */
abstract class PointerCatalog extends BaseMetastoreCatalog {
  private final FileIO io;

  PointerCatalog(Storage storage) {
    this.io = new StorageFileIO(storage);
  }

  FileIO io() {
    return io;
  }

  abstract Optional<String> locationOf(TableIdentifier table);

  /**
   * Commits new metadata.
   *
   * @param base is null for a new table
   * @param file writes the metadata, and returns its location
   */
  abstract void commit(
      TableIdentifier table,
      @Nullable TableMetadata base,
      TableMetadata next,
      Supplier<String> file);

  TableMetadata read(String location) {
    return TableMetadataParser.read(io, location);
  }

  @Override
  protected TableOperations newTableOps(TableIdentifier table) {
    return new Operations(table);
  }

  @Override
  protected String defaultWarehouseLocation(TableIdentifier table) {
    return "mem://store" + World.WAREHOUSE + "/" + table.name();
  }

  @Override
  public List<TableIdentifier> listTables(Namespace namespace) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean dropTable(TableIdentifier table, boolean purge) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void renameTable(TableIdentifier from, TableIdentifier to) {
    throw new UnsupportedOperationException();
  }

  private final class Operations extends BaseMetastoreTableOperations {
    private final TableIdentifier table;

    Operations(TableIdentifier table) {
      this.table = table;
    }

    @Override
    protected String tableName() {
      return table.toString();
    }

    @Override
    public FileIO io() {
      return io;
    }

    /** Iceberg's own retries of the read would sleep on the wall clock. */
    @Override
    protected void doRefresh() {
      locationOf(table)
          .ifPresentOrElse(
              location -> refreshFromMetadataLocation(location, null, 0, PointerCatalog.this::read),
              this::disableRefresh);
    }

    @Override
    protected void doCommit(TableMetadata base, TableMetadata next) {
      PointerCatalog.this.commit(
          table, base, next, () -> writeNewMetadata(next, currentVersion() + 1));
    }
  }
}
