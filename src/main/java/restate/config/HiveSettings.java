package restate.config;

import static restate.config.ValueType.LOCAL_PATH;
import static restate.config.ValueType.TEXT;
import static restate.config.ValueType.VARIABLE;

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

  static final KeyGroup KEYS = new KeyGroup("Hive");
  static final Key HIVE = KEYS.section("hive", "How restate connects to HiveServer2.");
  static final ValueKey<JdbcUrl> URL =
      KEYS.value(
          "hive.url",
          ValueType.of("a JDBC URL", JdbcUrl::new),
          """
          The server, as in `jdbc:hive2://host:10000/`. Without it, restate starts a local Hive.
          With `layout: iceberg`, it only says where `adopt --from-table` finds a Hive table.""");
  private static final ValueKey<String> USER = KEYS.value("hive.user", TEXT, "The user name.");
  private static final ValueKey<String> PASSWORD =
      KEYS.value("hive.password-env", VARIABLE, "The variable that has the password.");
  private static final ValueKey<Path> KEYTAB =
      KEYS.value(
          "hive.keytab",
          LOCAL_PATH,
          """
          A Kerberos keytab, with which restate logs in and renews its ticket. Without it, restate
          uses the ticket from `kinit`. Either way, add `;principal=hive/_HOST@REALM` to the
          URL.""");
  private static final ValueKey<String> PRINCIPAL =
      KEYS.value("hive.principal", TEXT, "The keytab's principal. Set both or neither.");
  private static final ValueKey<Duration> TIMEOUT =
      KEYS.value(
          "hive.timeout", ValueType.TIMEOUT, "1h", "The longest that one statement may take.");
  private static final ValueKey<String> SETTINGS =
      KEYS.value(
          "hive.settings.NAME",
          TEXT,
          "Hive settings that restate sends with SET on each connection, such as `tez.queue.name`.");

  /** A Kerberos identity that needs no ticket cache. */
  public record Keytab(Path file, String principal) {}

  static HiveSettings read(YamlSection root, Optional<JdbcUrl> override, Path localHome) {
    return new HiveSettings(
        override.or(() -> URL.find(root)),
        localHome,
        USER.find(root),
        PASSWORD.secret(root),
        keytab(root),
        TIMEOUT.get(root),
        SETTINGS.settings(root));
  }

  private static Optional<Keytab> keytab(YamlSection root) {
    Optional<Path> keytab = KEYTAB.find(root);
    Optional<String> principal = PRINCIPAL.find(root);
    if (keytab.isPresent() != principal.isPresent()) {
      throw (keytab.isPresent() ? KEYTAB : PRINCIPAL)
          .error(
              root,
              "hive.keytab and hive.principal go together. Set both, or neither to use kinit's ticket.");
    }
    return keytab.map(path -> new Keytab(path, principal.orElseThrow()));
  }
}
