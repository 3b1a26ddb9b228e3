package restate.config;

import com.google.common.collect.Iterables;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Stream;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.model.Column;
import restate.model.FieldMapping;
import restate.model.Grain;
import restate.model.LayoutName;
import restate.model.PartitionSpec;
import restate.model.PeriodLength;
import restate.model.ReadSpec;
import restate.model.StorageFormat;
import restate.model.TableName;
import restate.model.UniqueKey;

/**
 * The settings of one table and its folders.
 *
 * @param columns the stored columns in file order, or empty to take them from Hive
 * @param unstored the columns that are only read, by their positions among all that are listed
 * @param grain empty to take the grain from Hive, or to use hours for a new table
 * @param layout empty to take the layout from Hive, or to use the default for a new table
 * @param partitionBy empty to take the keys from the table, or to give a new one the usual keys
 * @param location empty to let the catalog choose a new table's folder
 * @param yarn empty if files are read on the client
 * @param watermarkDelay how far the watermark stays behind the newest event
 * @param sections the extensions' settings, by their classes
 * @param written the configuration's text, which tells where each setting is
 */
public record TableSettings(
    TableName name,
    List<Column> columns,
    SortedMap<Integer, Column> unstored,
    FieldMapping mapping,
    ShapingSettings shaping,
    String eventTime,
    StorageFormat storedAs,
    Optional<Grain> grain,
    Optional<LayoutName> layout,
    Optional<PartitionSpec> partitionBy,
    Optional<Address> location,
    ReplaceMode replace,
    RouteName route,
    Optional<YarnSettings> yarn,
    Optional<Address> landing,
    Address state,
    Address staging,
    SourceSettings source,
    Duration watermarkDelay,
    Retention retention,
    Map<Class<?>, Object> sections,
    YamlSection written) {
  /** Returns an extension's settings, if the configuration has them. */
  public <T> Optional<T> section(Class<T> type) {
    return Optional.ofNullable(type.cast(sections.get(type)));
  }

  /** Returns true if the table is in an Iceberg catalog, and so has no Hive. */
  public boolean isIceberg() {
    return layout.equals(Optional.of(LayoutName.ICEBERG));
  }

  /**
   * Returns a fault with the file and line of a setting.
   *
   * @param key the key, after its sections. It may end in an element of the key's list.
   */
  public Fault fault(String message, String... key) {
    return locate(new Failure(ErrorCode.CONFIG, message), key);
  }

  /** Returns the failure with the file and line of the setting that has caused it. */
  public Fault locate(Failure failure, String... key) {
    return failure instanceof Fault located ? located : written.locate(failure, List.of(key));
  }

  /** Returns the key that makes a column the event time. */
  public String[] eventTimeKey() {
    return TableKeys.EVENT_TIME.isSet(written)
        ? new String[] {TableKeys.EVENT_TIME.name()}
        : new String[] {"columns", eventTime};
  }

  /** Fails if the folder of this key is inside landing, where its files would be loaded again. */
  public void checkOutsideLanding(Address own, String... key) {
    if (landing.flatMap(own::below).filter(path -> !path.matches("(.*/)?[._].*")).isPresent()) {
      throw fault(own + " lies in the landing folder. Keep it outside.", key);
    }
  }

  /** Adds a fault for each folder that would be read as input, or as the table's files. */
  void checkFolders(Faults faults) {
    if (faults.check(() -> checkOutsideLanding(state, "state"))) {
      faults.check(() -> checkOutsideLanding(staging, "staging"));
    }
    location.ifPresent(folder -> faults.check(() -> checkLocation(folder)));
  }

  private void checkLocation(Address folder) {
    checkOutsideLanding(folder, "location");
    for (Address other : Stream.concat(landing.stream(), Stream.of(state, staging)).toList()) {
      if (other.below(folder).isPresent()) {
        throw fault(other + " lies in the table's location. Keep it outside.", "location");
      }
    }
  }

  /**
   * Returns the settings for taking files that another table has accepted, in place of landing.
   * That table's columns and grain apply unless they are set here.
   */
  public TableSettings following(
      List<Column> otherColumns,
      String otherEventTime,
      Grain otherGrain,
      PeriodLength period,
      ZoneId nameZone) {
    return copy(
        otherColumns,
        otherEventTime,
        otherGrain,
        Optional.empty(),
        source.following(period, nameZone));
  }

  /** Returns these settings with the given columns and grain filled in where they are not set. */
  public TableSettings orElse(List<Column> otherColumns, Grain otherGrain) {
    return copy(otherColumns, eventTime, otherGrain, landing, source);
  }

  private TableSettings copy(
      List<Column> otherColumns,
      String otherEventTime,
      Grain otherGrain,
      Optional<Address> otherLanding,
      SourceSettings otherSource) {
    List<Column> taken = columns.isEmpty() ? otherColumns : columns;
    Map<Class<?>, Object> all = new HashMap<>(sections);
    Optional<IcebergSettings> iceberg = section(IcebergSettings.class);
    if (columns.isEmpty() && iceberg.isPresent()) {
      taken = IcebergSettings.storable(otherColumns, otherEventTime);
      all.put(IcebergSettings.class, iceberg.get().withZonesOf(otherColumns));
    }
    return new TableSettings(
        name,
        taken,
        unstored,
        mapping,
        shaping,
        otherEventTime,
        storedAs,
        grain.or(() -> Optional.of(otherGrain)),
        layout,
        partitionBy,
        location,
        replace,
        route,
        yarn,
        otherLanding,
        state,
        staging,
        otherSource,
        watermarkDelay,
        retention,
        Map.copyOf(all),
        written);
  }

  /** Returns the read spec that the current settings give for a table with these columns. */
  public ReadSpec readSpec(List<Column> inFileOrder) {
    Optional<Column> time =
        inFileOrder.stream().filter(c -> c.name().equals(eventTime)).findFirst();
    if (time.filter(column -> column.type().isTime() || column.type().isText()).isEmpty()) {
      throw new Failure(
          ErrorCode.CONFIG,
          "The event time must be a timestamp, date or string column, and "
              + time.map(column -> Wording.printable(eventTime) + " is " + column.type())
                  .orElse("there is no column " + Wording.quoted(eventTime))
              + ".\nName the right one with event-time or --event-time: "
              + Wording.some(inFileOrder));
    }
    for (String name :
        Iterables.concat(
            shaping.unique().map(UniqueKey::columns).orElse(List.of()),
            shaping.unique().stream()
                .flatMap(rule -> rule.by().stream())
                .filter(mapping::isStored)
                .toList(),
            shaping.expect().notNull().keySet())) {
      if (inFileOrder.stream().noneMatch(column -> column.name().equals(name))) {
        throw new Failure(
            ErrorCode.CONFIG,
            "unique or expect names "
                + Wording.quoted(name)
                + ", and the table has no such column. Append it, and load.");
      }
    }
    for (Column column : inFileOrder) {
      if (!mapping.isStored(column.name())) {
        throw new Failure(
            ErrorCode.CONFIG,
            "The table has the column "
                + Wording.printable(column.name())
                + ", so it cannot have stored: false. Read its field under another name, with from.");
      }
    }
    List<Column> all = new ArrayList<>(inFileOrder);
    unstored.forEach((position, column) -> all.add(Math.min(position, all.size()), column));
    return new ReadSpec(
        all, List.of(), eventTime, source.zone(), source.read(), mapping, shaping.rules());
  }

  /** Returns the landing folder, or fails if none is set. */
  public Address requireLanding() {
    return landing.orElseThrow(
        () ->
            new Failure(
                ErrorCode.CONFIG,
                "No landing folder is set. Put landing in the configuration, or pass --landing."));
  }
}
