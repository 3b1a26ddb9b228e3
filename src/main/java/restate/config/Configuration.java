package restate.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Secrets;
import restate.model.Durations;
import restate.model.Grain;
import restate.model.LayoutName;
import restate.model.MaskKey;
import restate.model.ReadSpec;
import restate.model.StorageFormat;
import restate.model.TableName;

/** The configuration file, with the overrides from flags and the environment applied. */
public final class Configuration {
  private static final Logger LOG = LoggerFactory.getLogger(Configuration.class);
  private static final Duration USUAL_TIMEOUT = Duration.ofHours(1);
  private static final Duration USUAL_DELAY = Duration.ofHours(2);
  private static final List<String> KEYS =
      List.of(
          "table",
          "landing",
          "event-time",
          "columns",
          "layout",
          "location",
          PartitionBySection.KEY,
          "stored-as",
          "grain",
          "replace",
          "route",
          "read-on",
          "yarn",
          "state",
          "staging",
          "hive",
          IcebergSettings.KEY,
          "source",
          "watermark",
          "retention",
          "unique",
          "expect");

  private final CommandLineOverrides flags;
  private final Map<String, String> environment;
  private final Path workingFolder;
  private final Path place;
  private final Optional<Path> file;
  private final Path base;
  private final YamlSection root;
  private final HiveSettings hive;
  private final List<SettingsSection<?>> sections;
  private final FormatKeys formatKeys;

  /** Reads the file, if there is one. Paths in flags are relative to the working folder. */
  public Configuration(
      CommandLineOverrides flags,
      Map<String, String> environment,
      Path workingFolder,
      List<SettingsSection<?>> sections,
      List<? extends FormatSettings> formats) {
    this(flags, environment, workingFolder, sections, formats, Optional.empty());
  }

  private Optional<LayoutName> layout() {
    Optional<LayoutName> layout = root.constant("layout", LayoutName.class);
    if (root.has(IcebergSettings.KEY) && !layout.equals(Optional.of(LayoutName.ICEBERG))) {
      throw root.error(
          IcebergSettings.KEY,
          "iceberg goes with layout: iceberg. Set that, or take the section out.");
    }
    return layout;
  }

  private Optional<TableName> tableName() {
    return overridden("--table", flags.table(), TableName::parse)
        .or(() -> root.value("table", TableName::parse));
  }

  private Path home() {
    return variable("RESTATE_HOME")
        .map(workingFolder::resolve)
        .orElse(base.resolve(".restate"))
        .normalize();
  }

  private Configuration(
      CommandLineOverrides flags,
      Map<String, String> environment,
      Path workingFolder,
      List<SettingsSection<?>> sections,
      List<? extends FormatSettings> formats,
      Optional<String> inPlaceOfFile) {
    this.formatKeys = new FormatKeys(formats);
    this.sections = sections;
    this.flags = flags;
    this.environment = environment;
    this.workingFolder = workingFolder;
    Optional<String> named = flags.config().or(() -> variable("RESTATE_CONFIG"));
    this.place = workingFolder.resolve(named.orElse("restate.yaml")).normalize();
    this.file =
        inPlaceOfFile.isEmpty() && (named.isPresent() || Files.exists(place))
            ? Optional.of(place)
            : Optional.empty();
    this.base = Objects.requireNonNullElse(place.getParent(), place);
    this.root =
        file.map(path -> YamlSection.read(path, environment))
            .or(
                () ->
                    inPlaceOfFile.map(
                        yaml -> YamlSection.parse("", yaml.getBytes(UTF_8), environment)))
            .orElseGet(YamlSection::empty)
            .allowing(
                Stream.concat(KEYS.stream(), sections.stream().map(SettingsSection::key))
                    .toArray(String[]::new));
    this.hive = readHive();
  }

  /** Returns a configuration that has this text in place of a file, for writing a new one. */
  public static Configuration unwritten(
      String yaml, CommandLineOverrides flags, Map<String, String> environment, Path folder) {
    return new Configuration(flags, environment, folder, List.of(), List.of(), Optional.of(yaml));
  }

  /**
   * Returns the read spec and the source settings of a configuration that is not in a file yet. Its
   * errors have no line numbers.
   */
  public static Draft draft(String yaml, Path base, List<? extends FormatSettings> formats) {
    YamlSection root = YamlSection.parse("", yaml.getBytes(UTF_8), Map.of());
    SourceSettings source =
        SourceSettings.of(root, new FormatKeys(formats), base, Optional.empty());
    ColumnsSection columns = ColumnsSection.read(root, Grain.HOUR, "");
    return new Draft(
        source,
        new ReadSpec(
            columns.columns(),
            List.of(),
            eventTime(root),
            source.zone(),
            source.read(),
            columns.mapping(),
            ShapingSettings.read(root, source, columns, Optional.empty()).rules()));
  }

  /** What {@link #draft} has read. */
  public record Draft(SourceSettings source, ReadSpec readSpec) {}

  /** Returns the path of the configuration file, which need not exist. */
  public Path place() {
    return place;
  }

  public CommandLineOverrides flags() {
    return flags;
  }

  /** Returns the address from the flag, or else from the given key of the file. */
  public Optional<Address> address(String key, Optional<String> flag) {
    return overridden("--" + key, flag, text -> Address.parse(text, workingFolder))
        .or(() -> root.value(key, text -> Address.parse(text, base)));
  }

  public HiveSettings hive() {
    return hive;
  }

  /** Returns the Iceberg catalog, if the table is in one. */
  public Optional<CatalogSettings> icebergCatalog() {
    return layout()
        .filter(LayoutName.ICEBERG::equals)
        .map(
            any ->
                CatalogSettings.read(
                    root.section(IcebergSettings.KEY),
                    tableName(),
                    base,
                    home().resolve("iceberg")));
  }

  /** Reads the table's settings. {@code query} and {@code local} do not need them. */
  public TableSettings table() {
    TableName name = tableName().orElseThrow(this::noTable);
    Optional<Address> landing = address("landing", flags.landing());
    Address state = address("state", flags.state()).orElseGet(() -> usualState(name));
    Address staging = address("staging", Optional.empty()).orElse(state.child("staging"));

    Optional<Grain> grain = root.constant("grain", Grain.class);
    SourceSettings source = SourceSettings.of(root, formatKeys, base, flags.maxRejects());
    String eventTime = flags.eventTime().orElseGet(() -> eventTime(root)).toLowerCase(Locale.ROOT);
    ColumnsSection columns = ColumnsSection.read(root, grain.orElse(Grain.HOUR), eventTime);
    Optional<LayoutName> layout = layout();
    boolean isIceberg = layout.equals(Optional.of(LayoutName.ICEBERG));
    boolean ownFiles = layout.filter(LayoutName::hasOwnFiles).isPresent();
    Map<Class<?>, Object> read = new HashMap<>();
    TableSettings table =
        new TableSettings(
            name,
            isIceberg ? IcebergSettings.withoutZones(columns.stored()) : columns.stored(),
            columns.unstored(),
            columns.mapping(),
            ShapingSettings.read(
                root, source, columns, variable(MaskKey.VARIABLE).map(MaskKey::new)),
            eventTime,
            root.constant("stored-as", StorageFormat.class)
                .orElse(ownFiles ? StorageFormat.PARQUET : StorageFormat.ORC),
            grain,
            layout,
            PartitionBySection.read(root, columns, eventTime),
            address("location", Optional.empty()),
            root.constant("replace", ReplaceMode.class).orElse(ReplaceMode.OVERWRITE),
            choice(root, "route", flags.route(), RouteName::parse).orElse(RouteName.STAGED),
            YarnSettings.read(root, flags.readOn()),
            landing,
            state,
            staging,
            source,
            root.section("watermark")
                .allowing("delay")
                .value("delay", Durations::parse)
                .orElse(USUAL_DELAY),
            Retention.read(root),
            Collections.unmodifiableMap(read));
    table.checkOutsideLanding(state);
    table.checkOutsideLanding(staging);
    table.checkLocation();
    if (isIceberg) {
      read.put(
          IcebergSettings.class,
          IcebergSettings.read(root, icebergCatalog().orElseThrow(), columns.stored(), table));
    }
    for (SettingsSection<?> section : sections) {
      section.reader().read(root, base, table).ifPresent(value -> read.put(section.type(), value));
    }
    return table;
  }

  /** Parses a flag's value, and turns the parser's exception into a usage error. */
  public static <T> T flag(String name, String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw new Failure(ErrorCode.USAGE, YamlSection.invalid(name, text, e), e);
    }
  }

  private HiveSettings readHive() {
    YamlSection section =
        root.section("hive")
            .allowing("url", "user", "password-env", "keytab", "principal", "timeout", "settings");
    if (flags.url().filter(Secrets::registerUrl).isPresent()) {
      LOG.warn("Other users can see the secret in --url. Use $RESTATE_URL or hive.password-env.");
    }
    Optional<JdbcUrl> url =
        overridden("--url", flags.url(), JdbcUrl::new)
            .or(() -> overridden("$RESTATE_URL", variable("RESTATE_URL"), JdbcUrl::new))
            .or(() -> section.value("url", JdbcUrl::new));
    Map<String, String> settings = section.section("settings").asSettings();

    return new HiveSettings(
        url,
        home().resolve("hive"),
        section.text("user"),
        section.secret("password-env"),
        keytab(section),
        section.value("timeout", Durations::parseTimeout).orElse(USUAL_TIMEOUT),
        settings);
  }

  private Optional<HiveSettings.Keytab> keytab(YamlSection section) {
    Optional<Path> keytab = section.value("keytab", base::resolve);
    Optional<String> principal = section.text("principal");
    if (keytab.isPresent() != principal.isPresent()) {
      throw section.error(
          keytab.isPresent() ? "keytab" : "principal",
          "hive.keytab and hive.principal go together. Set both, or neither to use kinit's ticket.");
    }
    return keytab.map(path -> new HiveSettings.Keytab(path, principal.orElseThrow()));
  }

  private static String eventTime(YamlSection root) {
    return root.text("event-time").orElse("event_time");
  }

  private Address usualState(TableName name) {
    if (hive.url().isPresent() && icebergCatalog().isEmpty()) {
      throw new Failure(
          ErrorCode.CONFIG,
          "A Hive URL needs a state folder for the ledger and the archive. Put state in the"
              + " configuration, or pass --state. Choose a lasting place that the server can read.");
    }
    return Address.parse(".restate/" + name, base);
  }

  private Failure noTable() {
    return new Failure(
        ErrorCode.CONFIG,
        file.map(path -> path + " names no table. Add table to it, or pass --table.")
            .orElse(
                "There is no restate.yaml in "
                    + workingFolder
                    + ". Write one with restate init FILE, pass --config FILE, or pass --table and --landing for an existing table."));
  }

  /** Returns the flag's value, or else that of the key of the same name. Both must be valid. */
  static <T> Optional<T> choice(
      YamlSection section, String key, Optional<String> flag, Function<String, T> parser) {
    Optional<T> configured = section.value(key, parser);
    return overridden("--" + key, flag, parser).or(() -> configured);
  }

  private static <T> Optional<T> overridden(
      String name, Optional<String> text, Function<String, T> parser) {
    return text.map(value -> flag(name, value, parser));
  }

  private Optional<String> variable(String name) {
    return Optional.ofNullable(environment.get(name)).filter(value -> !value.isEmpty());
  }
}
