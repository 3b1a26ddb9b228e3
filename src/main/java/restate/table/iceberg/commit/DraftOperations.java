package restate.table.iceberg.commit;

import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * Keeps a table's new metadata in memory, so that any of Iceberg's updates can be applied to one
 * fixed base. Iceberg then neither rebases a change nor deletes the files of one that failed.
 */
final class DraftOperations implements TableOperations {
  private final TableOperations real;
  private final String prefix;
  private TableMetadata current;

  /** The prefix starts the name of each manifest and manifest list that the draft writes. */
  DraftOperations(TableOperations real, TableMetadata base, String prefix) {
    this.real = real;
    this.current = base;
    this.prefix = prefix;
  }

  @Override
  public TableMetadata current() {
    return current;
  }

  @Override
  public TableMetadata refresh() {
    return current;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata metadata) {
    current = metadata;
  }

  @Override
  public FileIO io() {
    return real.io();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return real.temp(current).metadataFileLocation(prefix + fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return real.temp(current).locationProvider();
  }
}
