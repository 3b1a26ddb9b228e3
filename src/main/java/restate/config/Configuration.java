package restate.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Secrets;
import restate.model.Grain;
import restate.model.LayoutName;
import restate.model.MaskKey;
import restate.model.ReadSpec;
import restate.model.StorageFormat;
import restate.model.TableName;

/** The configuration file, with the overrides from flags and the environment applied. */
public final class Configuration {
  private static final Logger LOG = LoggerFactory.getLogger(Configuration.class);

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
  private final KeyTree known;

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
    Optional<LayoutName> layout = TableKeys.LAYOUT.find(root);
    if (IcebergSettings.ICEBERG.isSet(root) && !layout.equals(Optional.of(LayoutName.ICEBERG))) {
      throw IcebergSettings.ICEBERG.error(
          root, "iceberg goes with layout: iceberg. Set that, or take the section out.");
    }
    return layout;
  }

  private Optional<TableName> tableName() {
    return overridden(TableKeys.TABLE, flags.table());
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
                        yaml -> YamlSection.parse("", base, yaml.getBytes(UTF_8), environment)))
            .orElseGet(YamlSection::empty);
    this.known = KeyTree.of(formatKeys, sections);
    known.checkTop(root);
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
    YamlSection root = YamlSection.parse("", base, yaml.getBytes(UTF_8), Map.of());
    FormatKeys formatKeys = new FormatKeys(formats);
    KeyTree.of(formatKeys, List.of())
        .child(SourceSettings.SOURCE)
        .check(SourceSettings.SOURCE.section(root));
    SourceSettings source = SourceSettings.of(root, formatKeys, Optional.empty());
    ColumnsSection columns = ColumnsSection.read(root, Grain.HOUR, "");
    return new Draft(
        source,
        new ReadSpec(
            columns.columns(),
            List.of(),
            TableKeys.EVENT_TIME.get(root),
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

  public Optional<Address> landing() {
    return overridden(TableKeys.LANDING, flags.landing());
  }

  /** Returns the state folder, if one is given. */
  public Optional<Address> state() {
    return overridden(TableKeys.STATE, flags.state());
  }

  public HiveSettings hive() {
    return hive;
  }

  /** Returns the Iceberg catalog, if the table is in one. */
  public Optional<CatalogSettings> icebergCatalog() {
    return layout()
        .filter(LayoutName.ICEBERG::equals)
        .map(any -> CatalogSettings.read(root, tableName(), home().resolve("iceberg")));
  }

  /** Reads the table's settings. {@code query} and {@code local} do not need them. */
  public TableSettings table() {
    known.check(root);
    TableName name = tableName().orElseThrow(this::noTable);
    Optional<Address> landing = landing();
    Address state = state().orElseGet(() -> usualState(name));
    Address staging = TableKeys.STAGING.find(root).orElse(state.child("staging"));

    Optional<Grain> grain = TableKeys.GRAIN.find(root);
    SourceSettings source = SourceSettings.of(root, formatKeys, flags.maxRejects());
    String eventTime =
        flags.eventTime().orElseGet(() -> TableKeys.EVENT_TIME.get(root)).toLowerCase(Locale.ROOT);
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
            TableKeys.STORED_AS
                .find(root)
                .orElse(ownFiles ? StorageFormat.PARQUET : StorageFormat.ORC),
            grain,
            layout,
            PartitionBySection.read(root, columns, eventTime),
            TableKeys.LOCATION.find(root),
            TableKeys.REPLACE.get(root),
            TableKeys.ROUTE.get(root, flags.route()),
            YarnSettings.read(root, flags.readOn()),
            landing,
            state,
            staging,
            source,
            TableKeys.WATERMARK_DELAY.get(root),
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
      section.reader().read(root, table).ifPresent(value -> read.put(section.type(), value));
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
    known.child(HiveSettings.HIVE).check(HiveSettings.HIVE.section(root));
    if (flags.url().filter(Secrets::registerUrl).isPresent()) {
      LOG.warn("Other users can see the secret in --url. Use $RESTATE_URL or hive.password-env.");
    }
    Optional<JdbcUrl> url =
        HiveSettings.URL
            .fromFlag(flags.url(), workingFolder)
            .or(
                () ->
                    variable("RESTATE_URL").map(text -> flag("$RESTATE_URL", text, JdbcUrl::new)));
    return HiveSettings.read(root, url, home().resolve("hive"));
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

  /** Returns the flag's value, or else that of the key of the same name. */
  private <T> Optional<T> overridden(ValueKey<T> key, Optional<String> flag) {
    return key.fromFlag(flag, workingFolder).or(() -> key.find(root));
  }

  private Optional<String> variable(String name) {
    return Optional.ofNullable(environment.get(name)).filter(value -> !value.isEmpty());
  }
}
