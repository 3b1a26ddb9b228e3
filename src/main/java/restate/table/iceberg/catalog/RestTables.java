package restate.table.iceberg.catalog;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import restate.config.SecretProperties;
import restate.storage.Storage;

/**
 * The file systems of a REST catalog's tables, each with the credentials that it was last given.
 */
final class RestTables {
  /** Tells Iceberg's factory of file systems which table it is called for. */
  private static final String TABLE_PATH = "restate.table-path";

  private final Storage storage;
  private final Map<String, TableStores> stores = new ConcurrentHashMap<>();

  RestTables(Storage storage) {
    this.storage = storage;
  }

  /**
   * Takes note of an answer, and returns it for Iceberg, without the server's settings.
   *
   * @param repeat makes the request again
   */
  LoadTableResponse note(HTTPRequest request, LoadTableResponse answer, Runnable repeat) {
    String path = request.path();
    answer.config().forEach(SecretProperties::maskIssued);
    answer.credentials().forEach(one -> one.config().forEach(SecretProperties::maskIssued));

    if (request.method() == HTTPRequest.HTTPMethod.GET) {
      storesOf(path).grant(new StorageGrant(answer.config(), answer.credentials(), repeat));
    }
    return LoadTableResponse.builder()
        .withTableMetadata(answer.tableMetadata())
        .addConfig(TABLE_PATH, path)
        .build();
  }

  /** Iceberg closes the result when it likes, so the file systems belong to this object. */
  FileIO newFileIo(Map<String, String> properties) {
    TableStores own = storesOf(properties.getOrDefault(TABLE_PATH, ""));
    own.configure(properties);
    return StorageFileIO.borrowing(own);
  }

  void close() {
    stores.values().forEach(TableStores::close);
  }

  private TableStores storesOf(String path) {
    return stores.computeIfAbsent(path, any -> new TableStores(storage));
  }
}
