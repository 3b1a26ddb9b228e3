package restate.config;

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
  private static final String SQLITE = "jdbc:sqlite:";
  private static final String URI_KEY = "uri";
  private static final String WAREHOUSE = "warehouse";
  private static final String FROM_VARIABLE = "-env";
  private static final String OWN_KEYS = "type|name";
  private static final String USUAL_NAME = "restate";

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
  static CatalogSettings read(
      YamlSection iceberg, Optional<TableName> table, Path base, Path usualFolder) {
    if (!iceberg.has("catalog")) {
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
    YamlSection section = iceberg.section("catalog");
    Type type =
        section
            .variable("type" + FROM_VARIABLE)
            .map(value -> typeIn(section, value))
            .or(() -> section.constant("type", Type.class))
            .orElseThrow(
                () ->
                    iceberg.error("catalog", "iceberg.catalog needs a type: rest, hive or jdbc."));
    Map<String, String> plain = new TreeMap<>(section.asSettings());
    plain.keySet().removeIf(key -> key.endsWith(FROM_VARIABLE) || key.matches(OWN_KEYS));
    Map<String, Variable> secrets = new TreeMap<>();
    for (String key : Sets.filter(section.keys(), key -> key.endsWith(FROM_VARIABLE))) {
      String property = key.substring(0, key.length() - FROM_VARIABLE.length());
      String variable = section.text(key).orElse("");
      Supplier<String> value = section.secret(key).orElse(null);
      if (value != null && !property.matches(OWN_KEYS)) {
        secrets.put(
            property,
            new Variable(variable, () -> resolved(section, type, key, value.get(), base)));
      }
    }
    for (String key : type == Type.JDBC ? List.of(URI_KEY, WAREHOUSE) : List.of(URI_KEY)) {
      if (plain.getOrDefault(key, "").isEmpty() && !secrets.containsKey(key)) {
        throw iceberg.error("catalog", "iceberg.catalog needs a " + key + ".");
      }
    }
    plain.forEach(SecretProperties::maskConfigured);
    Optional<String> fault = faultIn(type, plain);
    if (fault.isPresent()) {
      throw iceberg.error("catalog", fault.get());
    }
    plain.replaceAll((key, value) -> resolved(section, type, key, value, base));
    Optional<String> name = section.variable("name" + FROM_VARIABLE).or(() -> section.text("name"));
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
                    "type" + FROM_VARIABLE,
                    "the variable that iceberg.catalog.type-env names must be rest, hive or jdbc."));
  }

  /**
   * Makes a relative path absolute. A REST catalog's warehouse is a name that only its server
   * knows.
   */
  private static String resolved(
      YamlSection section, Type type, String key, String value, Path base) {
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
    String uri = properties.get(URI_KEY);
    if (uri != null && !uri.startsWith(SQLITE) && uri.matches("[^?;]*//[^?;]*@.*")) {
      return Optional.of(
          "iceberg.catalog.uri cannot have a user or a password before its host. Use "
              + (type == Type.JDBC
                  ? "jdbc.user and jdbc.password-env."
                  : "credential-env or token-env."));
    } else if (uri != null && type == Type.JDBC && !uri.matches("jdbc:\\w+:.+")) {
      return Optional.of(
          "iceberg.catalog.uri must be like jdbc:postgresql://HOST/DATABASE or jdbc:sqlite:FILE.");
    } else if (uri != null && type == Type.REST && !uri.matches("https?://[^\\s/?#][^\\s?#]*")) {
      return Optional.of("iceberg.catalog.uri must be like https://HOST:PORT/PATH.");
    } else if (Boolean.parseBoolean(properties.get("rest.sigv4-enabled"))
        || properties.getOrDefault("rest.auth.type", "").matches("(?i)sigv4|google")) {
      return Optional.of(
          "restate cannot log in to a catalog with SigV4 or a Google account. It takes token-env or credential-env.");
    }
    return Optional.empty();
  }
}
