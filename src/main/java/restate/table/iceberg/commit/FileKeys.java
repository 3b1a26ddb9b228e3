package restate.table.iceberg.commit;

import java.io.File;
import java.util.HashMap;
import java.util.Map;
import restate.config.Address;
import restate.error.Wording;
import restate.storage.Location;
import restate.table.iceberg.catalog.CatalogErrors;

/**
 * Tells which paths may name the same file. Writers spell a store in different ways, and reach a
 * local folder through different links. Equal paths in two stores count as one file.
 */
public final class FileKeys {
  private final Map<String, String> realFolders = new HashMap<>();

  /** Returns text that is the same for every spelling of this file's path. */
  public String of(String uri) {
    int name = uri.lastIndexOf('/') + 1;
    return realFolders.computeIfAbsent(uri.substring(0, name), FileKeys::realPath)
        + "/"
        + uri.substring(name);
  }

  public String of(Location file) {
    return of(file.uri());
  }

  private static String realPath(String uri) {
    Address folder = Address.ofUri(uri.isEmpty() ? "/" : uri);
    return folder.isLocal()
        ? CatalogErrors.attempt(
            "look at " + Wording.printable(uri), new File(folder.path())::getCanonicalPath)
        : folder.path();
  }
}
