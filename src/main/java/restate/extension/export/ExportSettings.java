package restate.extension.export;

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
import restate.config.SettingsSection;
import restate.config.TableSettings;
import restate.config.YamlSection;
import restate.error.Secrets;
import restate.error.Wording;
import restate.extension.DerivedTable;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.model.Durations;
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
  static final SettingsSection<All> SECTION =
      new SettingsSection<>("rollups", All.class, ExportSettings::readAll);
  private static final Duration USUAL_TIMEOUT = Duration.ofMinutes(10);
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

  private static Optional<All> readAll(YamlSection root, Path base, TableSettings table) {
    YamlSection rollups = root.section("rollups");
    Map<String, ExportSettings> byTarget = new LinkedHashMap<>();
    for (String name : rollups.keys()) {
      YamlSection rollup = rollups.section(name);
      if (rollup.has("export")) {
        ExportSettings export = read(name, rollup, base);
        if (byTarget.put(export.comparableTarget(), export) != null) {
          throw rollup.error(
              "export",
              "another rollup is exported to " + export.target() + ". Give each its own table.");
        }
      }
    }
    return Optional.of(new All(List.copyOf(byTarget.values())));
  }

  private static ExportSettings read(String name, YamlSection rollup, Path base) {
    YamlSection section =
        rollup
            .section("export")
            .allowing(
                "url", "table", "user", "password-env", "driver", "timeout", "truncate-times");
    String url =
        section
            .text("url")
            .filter(text -> text.startsWith("jdbc:"))
            .orElseThrow(
                () ->
                    rollup.error(
                        "export",
                        "export needs a JDBC url, such as jdbc:postgresql://HOST/DATABASE."));
    SECRET_PARAMETER.matcher(url).results().forEach(secret -> Secrets.register(secret.group(1)));
    List<String> parts = section.value("table", ExportSettings::nameParts).orElse(List.of(name));
    return new ExportSettings(
        name,
        url,
        parts.size() > 1 ? Optional.of(parts.get(0)) : Optional.empty(),
        parts.get(parts.size() - 1),
        section.text("user"),
        section.secret("password-env"),
        section.value("driver", base::resolve),
        section.value("timeout", Durations::parseTimeout).orElse(USUAL_TIMEOUT),
        section.oneOf("truncate-times", "true", "false").map(Boolean::parseBoolean).orElse(false));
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
