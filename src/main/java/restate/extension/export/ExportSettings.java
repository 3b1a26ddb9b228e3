package restate.extension.export;

import static restate.config.ValueType.BOOLEAN;
import static restate.config.ValueType.LOCAL_PATH;
import static restate.config.ValueType.TEXT;
import static restate.config.ValueType.VARIABLE;

import com.google.common.base.Splitter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import restate.config.Key;
import restate.config.KeyGroup;
import restate.config.SettingsSection;
import restate.config.TableSettings;
import restate.config.ValueKey;
import restate.config.ValueType;
import restate.config.YamlSection;
import restate.error.Secrets;
import restate.error.Wording;
import restate.extension.DerivedTable;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.storage.Checksum;
import restate.storage.Json;

/**
 * The {@code export} of one rollup.
 *
 * @param schema empty for the connection's own
 * @param driver a jar with the JDBC driver, unless that is on the class path
 * @param truncatesTimes whether to cut off digits of a second that a column cannot hold
 */
record ExportSettings(
    String rollup,
    String url,
    Optional<String> schema,
    String table,
    Optional<String> user,
    Optional<Supplier<String>> password,
    Optional<Path> driver,
    Duration timeout,
    boolean truncatesTimes) {
  private static final KeyGroup KEYS = new KeyGroup("Exports");
  private static final Key EXPORT =
      KEYS.section(
          "rollups.NAME.export",
          """
          A table in a serving database that restate keeps equal to the rollup, and creates if it is
          missing. The database must have transactions. On PostgreSQL, a table without a primary key
          gets `REPLICA IDENTITY FULL`, so that it can be published. If a key is too long for the index,
          restate replaces the unique constraint with an index on hashes of the keys.""");
  private static final ValueKey<String> URL =
      KEYS.value(
          "rollups.NAME.export.url",
          ValueType.text("a JDBC URL"),
          "The database, which is required, as in `jdbc:postgresql://HOST/DATABASE`.");
  private static final ValueKey<List<String>> TABLE =
      KEYS.value(
          "rollups.NAME.export.table",
          ValueType.of("`table` or `schema.table`", ExportSettings::nameParts),
          "The serving table, by default named like the rollup. Names are quoted, so their case counts.");
  private static final ValueKey<String> USER =
      KEYS.value(
          "rollups.NAME.export.user",
          TEXT,
          "The user, who needs the right to create tables, and on PostgreSQL temporary ones too.");
  private static final ValueKey<String> PASSWORD =
      KEYS.value(
          "rollups.NAME.export.password-env", VARIABLE, "The variable that has the password.");
  private static final ValueKey<Path> DRIVER =
      KEYS.value(
          "rollups.NAME.export.driver",
          LOCAL_PATH,
          "A jar with the JDBC driver. PostgreSQL needs none.");
  private static final ValueKey<Duration> TIMEOUT =
      KEYS.value(
          "rollups.NAME.export.timeout",
          ValueType.TIMEOUT,
          "10m",
          "The longest that one statement may take.");
  private static final ValueKey<Boolean> TRUNCATE_TIMES =
      KEYS.value(
          "rollups.NAME.export.truncate-times",
          BOOLEAN,
          "false",
          "Whether to cut off the digits of a second that a column cannot hold. Otherwise such a time stops the export.");
  static final SettingsSection<All> SECTION =
      new SettingsSection<>(KEYS, All.class, ExportSettings::readAll);

  private static final Pattern SECRET_PARAMETER =
      Pattern.compile("(?i)(?:password|pwd|secret|token)=([^&;]+)");

  /** A user and a password in which there is an {@code =}, so that its end cannot be told. */
  private static final Pattern UNBOUNDED_PASSWORD =
      Pattern.compile("(?s)(jdbc(?::\\w+)+:)(?://[^:/\\[(?;]*:(?!\\d+(?:[/,;?]))|\\w+/).*=.*@");

  /** The exports of all the rollups. */
  record All(List<ExportSettings> exports) {}

  static List<ExportSettings> of(TableSettings table) {
    return table.section(All.class).map(All::exports).orElse(List.of());
  }

  /** Returns the rollup's result, or empty until it has been built. */
  Optional<DerivedTable> find(TableContext context, Ledger ledger) {
    return context.extensions().derivedTable(rollup, context.settings(), ledger);
  }

  /**
   * Returns the URL without its parameters and its user, either of which may hold a password.
   * Drivers differ in what they put before a parameter.
   */
  String server() {
    Matcher unbounded = UNBOUNDED_PASSWORD.matcher(url);
    if (unbounded.lookingAt()) {
      return unbounded.group(1);
    }
    return withoutUser(url.replaceFirst("(?s)[?;,:(/][^?;,:(/@=]*=.*", ""))
        .replaceFirst("[?;].*", "");
  }

  /** Returns a checksum of all that may decide which table is meant, such as a URL's parameters. */
  String destination() {
    return Checksum.of(
        Json.text(
            List.of(
                withoutUser(SECRET_PARAMETER.matcher(url).replaceAll("")),
                user.orElse(""),
                schema.orElse(""),
                table)));
  }

  /** Names the table and its database, for messages and the ledger. */
  String target() {
    return Wording.printable(schema.map(name -> name + ".").orElse("") + table + " in " + server());
  }

  @Override
  public String toString() {
    return target();
  }

  /** Returns {@link #target}, unless that leaves out the server to hide a password. */
  private String comparableTarget() {
    return UNBOUNDED_PASSWORD.matcher(url).lookingAt() ? destination() : target();
  }

  private static String withoutUser(String url) {
    return url.replaceFirst("(?<=//)[^=]*@|(?<=:)[^:=]*@", "");
  }

  private static Optional<All> readAll(YamlSection root, TableSettings table) {
    YamlSection rollups = root.section("rollups");
    Map<String, ExportSettings> byTarget = new LinkedHashMap<>();
    for (String name : rollups.keys()) {
      YamlSection rollup = rollups.section(name);
      if (EXPORT.isSet(rollup)) {
        ExportSettings export = read(name, rollup);
        if (byTarget.put(export.comparableTarget(), export) != null) {
          throw EXPORT.error(
              rollup,
              "another rollup is exported to " + export.target() + ". Give each its own table.");
        }
      }
    }
    return Optional.of(new All(List.copyOf(byTarget.values())));
  }

  private static ExportSettings read(String name, YamlSection rollup) {
    String url =
        URL.find(rollup)
            .filter(text -> text.startsWith("jdbc:"))
            .orElseThrow(
                () ->
                    EXPORT.error(
                        rollup,
                        "export needs a JDBC url, such as jdbc:postgresql://HOST/DATABASE."));
    SECRET_PARAMETER.matcher(url).results().forEach(secret -> Secrets.register(secret.group(1)));
    List<String> parts = TABLE.find(rollup).orElse(List.of(name));
    return new ExportSettings(
        name,
        url,
        parts.size() > 1 ? Optional.of(parts.get(0)) : Optional.empty(),
        parts.get(parts.size() - 1),
        USER.find(rollup),
        PASSWORD.secret(rollup),
        DRIVER.find(rollup),
        TIMEOUT.get(rollup),
        TRUNCATE_TIMES.get(rollup));
  }

  private static List<String> nameParts(String text) {
    List<String> parts = Splitter.on('.').splitToList(text);
    if (parts.size() > 2
        || parts.contains("")
        || parts.get(parts.size() - 1).equals(RunTable.NAME)) {
      throw new IllegalArgumentException(
          "write TABLE or SCHEMA.TABLE, with another name than " + RunTable.NAME);
    }
    return parts;
  }
}
