package restate.config;

import com.google.common.base.Suppliers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.config.YamlSection.Document;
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
  /** Stands in for a missing name, in settings that are only checked further. */
  public static final TableName UNNAMED = new TableName("unnamed", "unnamed");

  private static final Logger LOG = LoggerFactory.getLogger(Configuration.class);

  private final CommandLineOverrides flags;
  private final Map<String, String> environment;
  private final Path workingFolder;
  private final Path place;
  private final Optional<Path> file;
  private final Path base;
  private final Document document;
  private final List<SettingsSection<?>> sections;
  private final FormatKeys formatKeys;
  private final KeyTree known;
  private final Supplier<HiveSettings> hive = Suppliers.memoize(this::readHive);

  /** Reads the file, if there is one. Paths in flags are relative to the working folder. */
  public Configuration(
      CommandLineOverrides flags,
      Map<String, String> environment,
      Path workingFolder,
      List<SettingsSection<?>> sections,
      List<? extends FormatSettings> formats) {
    this(flags, environment, workingFolder, sections, formats, Optional.empty());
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
    this.document =
        file.isPresent()
            ? new Document(
                YamlFiles.read(place), place.toString(), base, environment, new Repairs())
            : Document.of(inPlaceOfFile.orElse(""), base, environment);
    this.known = KeyTree.of(formatKeys, sections);
    if (flags.url().filter(Secrets::registerUrl).isPresent()) {
      LOG.warn("Other users can see the secret in --url. Use $RESTATE_URL or hive.password-env.");
    }
  }

  private Configuration(Configuration other, Repairs repairs) {
    this.formatKeys = other.formatKeys;
    this.sections = other.sections;
    this.flags = other.flags;
    this.environment = other.environment;
    this.workingFolder = other.workingFolder;
    this.place = other.place;
    this.file = other.file;
    this.base = other.base;
    this.document = other.document.with(repairs);
    this.known = other.known;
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
    YamlSection root = Document.of(yaml, base, Map.of()).open();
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
    return hive.get();
  }

  /** Returns the Iceberg catalog, if the table is in one. */
  public Optional<CatalogSettings> icebergCatalog() {
    YamlSection root = document.open();
    return layout(root)
        .filter(LayoutName.ICEBERG::equals)
        .map(any -> CatalogSettings.read(root, tableName(), home().resolve("iceberg")));
  }

  /** Reads the table's settings. {@code query} and {@code local} do not need them. */
  public TableSettings table() {
    return orAllFaults(this::readTable);
  }

  /**
   * Adds every fault of the configuration. The further checks are given what is left without the
   * faulty keys.
   */
  public void findFaults(Faults faults, BiConsumer<Configuration, TableSettings> furtherChecks) {
    faults.search(
        repairs -> {
          Configuration rest = new Configuration(this, repairs);
          rest.checkKeys(faults);
          furtherChecks.accept(rest, rest.readTable(faults));
        });
  }

  /** Adds only the faults that each key has by itself, for a file that others complete. */
  public void findFaultyKeys(Faults faults) {
    faults.search(repairs -> new Configuration(this, repairs).checkKeys(faults));
  }

  private void checkKeys(Faults faults) {
    YamlSection root = document.open();
    known.check(root);
    known.checkValues(root, faults);
  }

  /** Returns what the reader gives. If that meets a fault, it fails with all that the table has. */
  public <T> T orAllFaults(Function<Faults, T> reader) {
    Faults met = new Faults();
    Optional<T> read = met.attempt(() -> reader.apply(met));
    if (!met.isEmpty()) {
      findFaults(met, (rest, table) -> {});
      met.throwIfAny();
    }
    return read.orElseThrow();
  }

  /** Throws a fault that it cannot get past, and adds the others. */
  private TableSettings readTable(Faults faults) {
    YamlSection root = document.open();
    known.check(root);
    Optional<JdbcUrl> url = hive().url();
    Optional<LayoutName> layout = layout(root);
    boolean isIceberg = layout.equals(Optional.of(LayoutName.ICEBERG));
    TableName name = tableName().orElseGet(() -> noTable(root, faults));
    Optional<Address> landing = landing();
    Address state = state().orElseGet(() -> Address.parse(".restate/" + name, base));
    if (url.isPresent() && !isIceberg && state().isEmpty()) {
      faults.add(root.locate(noState(), List.of(TableKeys.STATE.name())));
    }
    Address staging = TableKeys.STAGING.find(root).orElse(state.child("staging"));

    Optional<Grain> grain = TableKeys.GRAIN.find(root);
    SourceSettings source = SourceSettings.of(root, formatKeys, flags.maxRejects());
    String eventTime =
        flags.eventTime().orElseGet(() -> TableKeys.EVENT_TIME.get(root)).toLowerCase(Locale.ROOT);
    ColumnsSection columns = ColumnsSection.read(root, grain.orElse(Grain.HOUR), eventTime);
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
            Collections.unmodifiableMap(read),
            root);
    table.checkFolders(faults);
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

  private static Optional<LayoutName> layout(YamlSection root) {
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

  private HiveSettings readHive() {
    YamlSection root = document.open();
    known.checkTop(root);
    known.child(HiveSettings.HIVE).check(HiveSettings.HIVE.section(root));
    Optional<JdbcUrl> url =
        HiveSettings.URL
            .fromFlag(flags.url(), workingFolder)
            .or(
                () ->
                    variable("RESTATE_URL").map(text -> flag("$RESTATE_URL", text, JdbcUrl::new)));
    return HiveSettings.read(root, url, home().resolve("hive"));
  }

  private static Failure noState() {
    return new Failure(
        ErrorCode.CONFIG,
        "A Hive URL needs a state folder for the ledger and the archive. Put state in the"
            + " configuration, or pass --state. Choose a lasting place that the server can read.");
  }

  /** Adds the fault, and returns a name with which the rest can be checked. */
  private TableName noTable(YamlSection root, Faults faults) {
    String message =
        file.isPresent()
            ? "this file names no table. Add table to it, or pass --table. If it is only there to be extended, start its name with _."
            : "There is no restate.yaml in "
                + workingFolder
                + ". Write one with restate init FILE, pass --config FILE, or pass --table and --landing for an existing table.";
    faults.add(
        root.locate(new Failure(ErrorCode.CONFIG, message), List.of(TableKeys.TABLE.name())));
    return UNNAMED;
  }

  /** Returns the flag's value, or else that of the key of the same name. */
  private <T> Optional<T> overridden(ValueKey<T> key, Optional<String> flag) {
    return key.fromFlag(flag, workingFolder).or(() -> key.find(document.open()));
  }

  private Optional<String> variable(String name) {
    return Optional.ofNullable(environment.get(name)).filter(value -> !value.isEmpty());
  }
}
