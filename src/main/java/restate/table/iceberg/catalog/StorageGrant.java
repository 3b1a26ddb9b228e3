package restate.table.iceberg.catalog;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.rest.credentials.Credential;
import restate.config.Address;

/**
 * The settings and credentials for a table's files that a REST catalog has handed out.
 *
 * @param config applies to all the files
 * @param credentials each applies to the files whose address has its prefix
 * @param renewal asks the catalog for a new grant
 */
record StorageGrant(Map<String, String> config, List<Credential> credentials, Runnable renewal) {
  static final StorageGrant NONE = new StorageGrant(Map.of(), List.of(), () -> {});

  /** Returns the credential with the longest prefix that this file or folder has. */
  Optional<Credential> credentialFor(Address address) {
    String uri = withPlainScheme(address.uri()) + "/";
    return credentials.stream()
        .filter(credential -> uri.startsWith(withPlainScheme(credential.prefix())))
        .max(Comparator.comparingInt(credential -> credential.prefix().length()));
  }

  /** Returns the catalog's properties with this grant's laid over them. */
  Map<String, String> propertiesFor(Address address, Map<String, String> catalog) {
    Map<String, String> all = new HashMap<>(catalog);
    for (Map<String, String> layer :
        List.of(config, credentialFor(address).map(Credential::config).orElse(Map.of()))) {
      if (layer.containsKey(S3Properties.KEY_ID)) {
        all.keySet().removeAll(S3Properties.KEYS);
      }
      all.putAll(layer);
    }
    return all;
  }

  private static String withPlainScheme(String uri) {
    return uri.replaceFirst("^s3[an]:", "s3:");
  }
}
