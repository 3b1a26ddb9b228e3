package restate.config;

import static restate.config.ValueType.TEXT;
import static restate.config.ValueType.VARIABLE;
import static restate.config.ValueType.oneOf;

import com.google.common.base.Enums;
import com.google.common.collect.Sets;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.model.TableName;

/**
 * How to reach an Iceberg catalog.
 *
 * @param name tells apart the catalogs that share one JDBC database
 * @param sought the table by which the name is to be found, if the configuration gives none
 * @param plain Iceberg's own properties, with relative paths resolved
 * @param secrets the properties whose values are in environment variables
 */
public record CatalogSettings(
    Type type,
    String name,
    Optional<TableName> sought,
    Map<String, String> plain,
    Map<String, Variable> secrets) {
  private static final String METASTORE = "thrift://[\\w.-]+:\\d{1,5}";
  private static final String SQLITE = "jdbc:sqlite:";
  private static final String USUAL_NAME = "restate";
  private static final String FROM_VARIABLE = "-env";

  static final KeyGroup KEYS = new KeyGroup("Iceberg");
  private static final Key CATALOG =
      KEYS.section(
          "iceberg.catalog",
          """
          The catalog, in Iceberg's own properties. Without it, restate keeps a SQLite catalog in
          `.restate/iceberg` beside the configuration, or in `$RESTATE_HOME/iceberg`.""");
  private static final ValueKey<Type> TYPE =
      KEYS.value(
          "iceberg.catalog.type", oneOf(Type.class), "The kind of catalog, which is required.");
  private static final String URI_KEY =
      KEYS.value(
              "iceberg.catalog.uri",
              TEXT,
              """
              The catalog's address, which is required: `https://HOST/PATH`, `thrift://HOST:9083`,
              `jdbc:postgresql://HOST/DATABASE` or `jdbc:sqlite:FILE`. It cannot have a user or a
              password before its host.""")
          .name();
  private static final String WAREHOUSE =
      KEYS.value(
              "iceberg.catalog.warehouse",
              TEXT,
              "The folder of new tables, which `jdbc` requires. For `rest`, it is the server's name for a warehouse.")
          .name();
  private static final ValueKey<String> NAME =
      KEYS.value(
          "iceberg.catalog.name",
          TEXT,
          """
          Tells apart the catalogs in one `jdbc` database, so other engines must use the same name.
          By default it is the catalog that has the table, or else the database's only one, or else
          `restate`.""");
  private static final ValueKey<String> PROPERTIES =
      KEYS.value(
          "iceberg.catalog.NAME",
          TEXT,
          """
          Any other property goes to Iceberg's client as it is, but `io-impl` and
          `metrics-reporter-impl` are ignored. SigV4 and Google logins, remote signing and
          `client.assume-role.arn` are refused.
          - `jdbc.user`, `jdbc.password` and any other `jdbc.*`: the driver's settings.
          - `jdbc.schema-version`: `V1` adds the column for views when restate creates a table.
            Either version works without it.
          - `token`: a bearer token for `rest`.
          - `credential`, `oauth2-server-uri` and `scope`: an OAuth client's `ID:SECRET`, the token
            endpoint if it is not the catalog's own, and the scope if it is not `catalog`.
          - `header.NAME`: a header for each request. `header.X-Iceberg-Access-Delegation: none`
            asks for no vended credentials.
          - `rest.client.connection-timeout-ms` and `rest.client.socket-timeout-ms`: 10 and 45
            seconds by default.
          - `s3.access-key-id`, `s3.secret-access-key` and `s3.session-token`: the keys for the
            table's files. Vended keys come before these, and Hadoop's after.
          - `s3.endpoint`, `client.region`, `s3.path-style-access`, `s3.sse.type` and `s3.sse.key`:
            the store and its encryption. Other `s3.*` properties have no effect.""");
  private static final ValueKey<String> FROM_ENVIRONMENT =
      KEYS.value(
          "iceberg.catalog.NAME" + FROM_VARIABLE,
          VARIABLE,
          "Any property of the catalog may be taken from a variable, as in `token-env: LAKE_TOKEN`.");
  private static final Set<String> OWN_KEYS = Set.of(TYPE.name(), NAME.name());

  /** The kinds of catalog whose commits are atomic. */
  public enum Type {
    REST,
    HIVE,
    JDBC
  }

  /** An environment variable, whose value is looked up only when it is needed. */
  public record Variable(String name, Supplier<String> value) implements Supplier<String> {
    @Override
    public String get() {
      return value.get();
    }
  }

  /** Reads {@code iceberg.catalog}. Without one, the catalog is a SQLite file in this folder. */
  static CatalogSettings read(YamlSection root, Optional<TableName> table, Path usualFolder) {
    if (!CATALOG.isSet(root)) {
      return new CatalogSettings(
          Type.JDBC,
          USUAL_NAME,
          table,
          Map.of(
              URI_KEY,
              SQLITE + usualFolder.resolve("catalog.db"),
              WAREHOUSE,
              Address.parse(WAREHOUSE, usualFolder).uri()),
          Map.of());
    }
    YamlSection section = CATALOG.section(root);
    Type type =
        section
            .variable(TYPE.name() + FROM_VARIABLE)
            .map(value -> typeIn(section, value))
            .or(() -> TYPE.find(root))
            .orElseThrow(
                () -> CATALOG.error(root, "iceberg.catalog needs a type: rest, hive or jdbc."));
    Map<String, String> plain = new TreeMap<>(PROPERTIES.settings(root));
    plain.keySet().removeIf(key -> key.endsWith(FROM_VARIABLE) || OWN_KEYS.contains(key));
    Map<String, Variable> secrets = new TreeMap<>();
    for (String key : Sets.filter(section.keys(), key -> key.endsWith(FROM_VARIABLE))) {
      String property = key.substring(0, key.length() - FROM_VARIABLE.length());
      String variable = FROM_ENVIRONMENT.named(key).find(section).orElse("");
      Supplier<String> value = FROM_ENVIRONMENT.named(key).secret(section).orElse(null);
      if (value != null && !OWN_KEYS.contains(property)) {
        secrets.put(
            property, new Variable(variable, () -> resolved(section, type, key, value.get())));
      }
    }
    for (String key : type == Type.JDBC ? List.of(URI_KEY, WAREHOUSE) : List.of(URI_KEY)) {
      if (plain.getOrDefault(key, "").isEmpty() && !secrets.containsKey(key)) {
        throw CATALOG.error(root, "iceberg.catalog needs a " + key + ".");
      }
    }
    plain.forEach(SecretProperties::maskConfigured);
    Optional<String> fault = faultIn(type, plain);
    if (fault.isPresent()) {
      throw CATALOG.error(root, fault.get());
    }
    plain.replaceAll((key, value) -> resolved(section, type, key, value));
    Optional<String> name = section.variable(NAME.name() + FROM_VARIABLE).or(() -> NAME.find(root));
    Optional<TableName> sought = table.filter(any -> type == Type.JDBC && name.isEmpty());
    return new CatalogSettings(type, name.orElse(USUAL_NAME), sought, plain, secrets);
  }

  public CatalogSettings withName(String found) {
    return new CatalogSettings(type, found, Optional.empty(), plain, secrets);
  }

  /** Returns the properties for Iceberg's client, or fails if a variable is not set. */
  public Map<String, String> properties() {
    Map<String, String> all = new TreeMap<>(plain);
    secrets.forEach((key, value) -> all.put(key, value.get()));
    all.forEach(SecretProperties::maskConfigured);
    Optional<String> fault = faultIn(type, all);
    if (fault.isPresent()) {
      throw new Failure(ErrorCode.CONFIG, fault.get());
    }
    // Settings that were copied from another engine may name classes that restate does not have.
    all.keySet().removeAll(Set.of("io-impl", "metrics-reporter-impl"));
    return all;
  }

  /** Returns the catalog's file, if it is a SQLite database. */
  public Optional<Path> sqliteFile() {
    return Optional.ofNullable(plain.get(URI_KEY))
        .filter(uri -> uri.startsWith(SQLITE))
        .map(uri -> Path.of(uri.substring(SQLITE.length()).replaceFirst("\\?.*", "")));
  }

  /** Returns the server's hosts and ports, or empty for a file on this machine. */
  public Optional<String> server() {
    if (sqliteFile().isPresent()) {
      return Optional.empty();
    }
    Matcher hosts =
        Pattern.compile("//(?:[^/?;]*@)?([^/?;]+)").matcher(plain.getOrDefault(URI_KEY, ""));
    return Optional.of(hosts.find() ? hosts.group(1) : "the server of " + name);
  }

  /** Returns words that tell this catalog from any other, and that have no secret. */
  public String place() {
    String address =
        sqliteFile()
            .map(Path::toString)
            .orElseGet(
                () -> plain.getOrDefault(URI_KEY, "").replaceAll("(?s)(?<=//)[^/]*@|[?;].*", ""));
    String part = type == Type.REST ? plain.getOrDefault(WAREHOUSE, USUAL_NAME) : name;
    return "the catalog"
        + (part.equals(USUAL_NAME) ? "" : " " + part)
        + (address.isEmpty() ? "" : " at " + address);
  }

  /** The error does not quote the value, since the wrong variable may have a secret. */
  private static Type typeIn(YamlSection section, String value) {
    return Enums.getIfPresent(Type.class, value.toUpperCase(Locale.ROOT))
        .toJavaUtil()
        .orElseThrow(
            () ->
                section.error(
                    TYPE.name() + FROM_VARIABLE,
                    "the variable that iceberg.catalog.type-env names must be rest, hive or jdbc."));
  }

  /**
   * Makes a relative path absolute. A REST catalog's warehouse is a name that only its server
   * knows.
   */
  private static String resolved(YamlSection section, Type type, String key, String value) {
    Path base = section.base(key);
    String property = key.replaceFirst(FROM_VARIABLE + "$", "");
    try {
      if (property.equals(WAREHOUSE) && type != Type.REST) {
        return Address.parse(value, base).uri();
      }
      return property.equals(URI_KEY) && value.startsWith(SQLITE)
          ? SQLITE + base.resolve(value.replaceFirst(SQLITE + "(file:)?", "")).normalize()
          : value;
    } catch (IllegalArgumentException e) {
      throw section.error(key, YamlSection.invalid("iceberg.catalog." + key, value, e));
    }
  }

  /** The text quotes no value, since any may be a secret. */
  private static Optional<String> faultIn(Type type, Map<String, String> properties) {
    if (Boolean.parseBoolean(properties.get("rest.sigv4-enabled"))
        || properties.getOrDefault("rest.auth.type", "").matches("(?i)sigv4|google")) {
      return Optional.of(
          "restate cannot log in to a catalog with SigV4 or a Google account. It takes token-env or credential-env.");
    }
    return Optional.ofNullable(properties.get(URI_KEY)).flatMap(uri -> faultInUri(type, uri));
  }

  private static Optional<String> faultInUri(Type type, String uri) {
    if (!uri.startsWith(SQLITE) && uri.matches("[^?;]*//[^?;]*@.*")) {
      return Optional.of(
          "iceberg.catalog.uri cannot have a user or a password before its host. Use "
              + (type == Type.JDBC
                  ? "jdbc.user and jdbc.password-env."
                  : "credential-env or token-env."));
    } else if (type == Type.JDBC && !uri.matches("jdbc:\\w+:.+")) {
      return Optional.of(
          "iceberg.catalog.uri must be like jdbc:postgresql://HOST/DATABASE or jdbc:sqlite:FILE.");
    } else if (type == Type.REST && !uri.matches("https?://[^\\s/?#][^\\s?#]*")) {
      return Optional.of("iceberg.catalog.uri must be like https://HOST:PORT/PATH.");
    } else if (type == Type.HIVE && !uri.matches(METASTORE + "(," + METASTORE + ")*")) {
      return Optional.of(
          "iceberg.catalog.uri must be like thrift://HOST:9083, with commas between several.");
    }
    return Optional.empty();
  }
}
