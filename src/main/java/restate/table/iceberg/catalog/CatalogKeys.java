package restate.table.iceberg.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import java.util.Map;
import java.util.function.Supplier;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.storage.Location;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;

/**
 * Gives S3A the keys that a catalog has at the moment, so that they can change while a file is
 * open. S3A creates this class by its name.
 */
public final class CatalogKeys implements AwsCredentialsProvider {
  /** S3A passes only text to its providers, and creates them while it opens the file system. */
  private static final ThreadLocal<Supplier<Map<String, String>>> OPENING = new ThreadLocal<>();

  private final Supplier<Map<String, String>> properties = requireNonNull(OPENING.get());

  /** Opens a file system whose provider is this class, with the keys in these properties. */
  static Location supplying(Supplier<Map<String, String>> properties, Supplier<Location> open) {
    OPENING.set(properties);
    try {
      return open.get();
    } finally {
      OPENING.remove();
    }
  }

  @Override
  public AwsCredentials resolveCredentials() {
    Map<String, String> now = properties.get();
    String id = now.get(S3Properties.KEY_ID);
    String secret = now.get(S3Properties.SECRET_KEY);
    String token = now.getOrDefault(S3Properties.SESSION_TOKEN, "");
    if (Strings.isNullOrEmpty(id) || Strings.isNullOrEmpty(secret)) {
      throw new Failure(
          ErrorCode.CONFIG,
          "The catalog gives no keys for the table's files.\nCheck the rights of the credentials in iceberg.catalog.");
    }
    return token.isEmpty()
        ? AwsBasicCredentials.create(id, secret)
        : AwsSessionCredentials.create(id, secret, token);
  }
}
