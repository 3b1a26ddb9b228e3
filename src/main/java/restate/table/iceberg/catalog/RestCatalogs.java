package restate.table.iceberg.catalog;

import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import restate.storage.Storage;

/** Makes clients of REST catalogs. */
final class RestCatalogs {
  private RestCatalogs() {}

  static Catalog create(Storage storage) {
    return new RESTCatalog() {
      @Override
      protected RESTSessionCatalog newSessionCatalog(
          Function<Map<String, String>, RESTClient> clients) {
        return new RESTSessionCatalog(clients, (context, properties) -> new StorageFileIO(storage));
      }
    };
  }
}
