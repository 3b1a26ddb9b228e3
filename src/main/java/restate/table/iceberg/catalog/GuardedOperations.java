package restate.table.iceberg.catalog;

import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.exceptions.CleanableFailure;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;
import restate.model.TableName;

/**
 * A loaded table, all of whose calls to the catalog go through the session's connector. Iceberg's
 * own operations would make one unasked, at the first look at the metadata after a commit.
 */
final class GuardedOperations implements TableOperations {
  private final CatalogSession session;
  private final TableName name;
  private final TableOperations real;
  private volatile @Nullable TableMetadata current;

  /** The real operations must have just read the table. */
  GuardedOperations(CatalogSession session, TableName name, TableOperations real) {
    this.session = session;
    this.name = name;
    this.real = real;
    this.current = real.current();
  }

  @Override
  public TableMetadata current() {
    TableMetadata known = current;
    return known == null ? read(real::current) : known;
  }

  @Override
  public TableMetadata refresh() {
    return read(real::refresh);
  }

  /** A refusal is thrown as a {@link CleanableFailure}, since it is certain to have no effect. */
  @Override
  public void commit(TableMetadata base, TableMetadata metadata) {
    try {
      session.connector().send(() -> real.commit(base, metadata));
      current = null;
    } catch (RuntimeException e) {
      if (!(e instanceof CleanableFailure) && CatalogFault.of(e) == CatalogFault.DENIED) {
        throw new ForbiddenException(e, "The commit was refused");
      }
      throw e;
    }
  }

  @Override
  public FileIO io() {
    return real.io();
  }

  @Override
  public EncryptionManager encryption() {
    return real.encryption();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return temp(current()).metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return temp(current()).locationProvider();
  }

  @Override
  public TableOperations temp(TableMetadata uncommitted) {
    return real.temp(uncommitted);
  }

  private TableMetadata read(Supplier<TableMetadata> call) {
    try {
      TableMetadata metadata = session.connector().ask(call);
      current = metadata;
      return metadata;
    } catch (RuntimeException e) {
      throw session.failure("load " + name, e);
    }
  }
}
