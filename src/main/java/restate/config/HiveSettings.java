package restate.config;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * How to reach Hive.
 *
 * @param url empty for the local Hive
 * @param localHome the folder of the local Hive
 * @param timeout the longest that one statement may take
 */
public record HiveSettings(
    Optional<JdbcUrl> url,
    Path localHome,
    Optional<String> user,
    Optional<Supplier<String>> password,
    Optional<Keytab> keytab,
    Duration timeout,
    Map<String, String> settings) {

  /** A Kerberos identity that needs no ticket cache. */
  public record Keytab(Path file, String principal) {}
}
