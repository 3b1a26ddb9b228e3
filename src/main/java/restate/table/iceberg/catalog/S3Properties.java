package restate.table.iceberg.catalog;

import com.google.common.base.Strings;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import restate.config.Address;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;

/** Iceberg's properties for S3, and what they are called in Hadoop's S3A connector. */
final class S3Properties {
  static final String KEY_ID = "s3.access-key-id";
  static final String SECRET_KEY = "s3.secret-access-key";
  static final String SESSION_TOKEN = "s3.session-token";
  static final String EXPIRY = "s3.session-token-expires-at-ms";

  /** The properties that are only valid together. */
  static final Set<String> KEYS = Set.of(KEY_ID, SECRET_KEY, SESSION_TOKEN, EXPIRY);

  private static final Map<String, String> ENCRYPTION =
      Map.of("s3", "AES256", "kms", "SSE-KMS", "dsse-kms", "DSSE-KMS", "custom", "SSE-C");

  private S3Properties() {}

  static boolean serves(Address address) {
    return address.scheme().matches("s3[an]?");
  }

  /** Returns S3A's options other than the keys, each without its {@code fs.s3a.} prefix. */
  static Map<String, String> options(Map<String, String> properties) {
    Map<String, String> options = new HashMap<>();
    options.put("endpoint", properties.get("s3.endpoint"));
    options.put(
        "endpoint.region", properties.getOrDefault("client.region", properties.get("s3.region")));
    options.put("path.style.access", properties.get("s3.path-style-access"));
    options.put(
        "encryption.algorithm",
        ENCRYPTION.get(properties.getOrDefault("s3.sse.type", "").toLowerCase(Locale.ROOT)));
    options.put("encryption.key", properties.get("s3.sse.key"));
    options.values().removeIf(Strings::isNullOrEmpty);
    return options;
  }

  /** Fails if the properties ask for a way to reach this file that restate lacks. */
  static void checkSupported(Address address, Map<String, String> properties) {
    if (!serves(address)) {
      if (address.scheme().matches("gs|abfss?|wasbs?")
          && properties.keySet().stream().anyMatch(S3Properties::isOtherStoresCredential)) {
        throw unsupported(address, "the catalog's credentials for another store than S3");
      }
    } else if (properties.containsKey(KEY_ID) != properties.containsKey(SECRET_KEY)) {
      throw new Failure(
          ErrorCode.CONFIG, "iceberg.catalog needs both " + KEY_ID + " and " + SECRET_KEY + ".");
    } else if (properties.containsKey("client.assume-role.arn")) {
      throw unsupported(address, "client.assume-role.arn");
    } else if (!properties.containsKey(KEY_ID)
        && Boolean.parseBoolean(properties.get("s3.remote-signing-enabled"))) {
      throw unsupported(address, "remote signing");
    }
  }

  private static boolean isOtherStoresCredential(String key) {
    return key.matches("gcs\\.oauth2\\.token|adls\\.(sas-token|token|auth\\.shared-key).*");
  }

  private static Failure unsupported(Address address, String what) {
    return new Failure(
        ErrorCode.CONFIG,
        "restate cannot use "
            + what
            + " to reach "
            + Wording.printable(address.scheme() + "://" + address.authority())
            + ".\nGive it access of its own in core-site.xml, and set"
            + " header.X-Iceberg-Access-Delegation: none in iceberg.catalog.");
  }
}
