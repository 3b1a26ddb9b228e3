package restate.table;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.Entry;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.Grain;
import restate.model.KeyPattern;
import restate.model.LayoutName;
import restate.model.PartitionKey;
import restate.model.PartitionKeys;
import restate.model.PartitionSpec;
import restate.model.RowShape;
import restate.model.StorageLimits;

/**
 * A table's partition keys, and the grain at which its rows are counted. The catalog knows only the
 * keys' names and types, so a table that has other than the usual keys keeps the rest in
 * properties.
 */
public record Partitioning(PartitionSpec keys, Grain grain) {
  public static final String GRAIN = "restate.grain";

  /** The start of the name of the property that has a time key's pattern. */
  private static final String TIME_KEY = "restate.key.";

  /** Returns what the table says of itself, or empty if it has other keys and has not been told. */
  public static Optional<Partitioning> of(StoredTable table) {
    Optional<Grain> told =
        Stream.of(Grain.values())
            .filter(grain -> table.property(GRAIN).equals(Optional.of(grain.toString())))
            .findFirst();
    if (table.layout().hidesPartitions()) {
      return Optional.of(usual(told.orElse(Grain.HOUR)));
    }
    if (told.isEmpty()) {
      return Stream.of(Grain.values())
          .map(Partitioning::usual)
          .filter(usual -> usual.hasNamesOf(table))
          .filter(usual -> table.keys().values().stream().allMatch("string"::equals))
          .findFirst();
    }
    try {
      List<PartitionKey> keys = new ArrayList<>();
      Maps.filterKeys(table.keys(), name -> !name.equals(PartitionKeys.PROCESS_TIME))
          .forEach(
              (name, type) ->
                  keys.add(
                      new PartitionKey(
                          new Column(name, ColumnType.parse(type)),
                          table.property(TIME_KEY + name).map(KeyPattern::new).orElse(null))));
      return Optional.of(new Partitioning(new PartitionSpec(keys), told.get()));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  static Partitioning ofNew(TableSettings settings, Optional<Entry.Bound> recorded) {
    return planned(settings, recorded).checked(settings);
  }

  /** Returns what the settings ask for, and else what the ledger has, whether or not it works. */
  static Partitioning planned(TableSettings settings, Optional<Entry.Bound> recorded) {
    Grain grain = settings.grain().or(() -> recorded.map(Entry.Bound::grain)).orElse(Grain.HOUR);
    if (settings.layout().filter(LayoutName::hidesPartitions).isPresent()) {
      return usual(grain);
    }
    PartitionSpec keys =
        configured(settings)
            .or(() -> recorded.filter(bound -> bound.grain() == grain).map(Entry.Bound::keys))
            .orElse(PartitionSpec.of(grain));
    return new Partitioning(keys, grain);
  }

  /**
   * Fails unless the configured keys and grain, where set, are the table's. Keys that neither the
   * configuration nor the table explains are worked out from its partitions.
   */
  static Partitioning ofExisting(TableSettings settings, TableSurvey survey) {
    StoredTable table = survey.description();
    Optional<Partitioning> stored = of(table);
    Grain grain = settings.grain().or(() -> stored.map(Partitioning::grain)).orElse(Grain.HOUR);
    if (table.layout().hidesPartitions()) {
      if (table.property(GRAIN).isPresent()) {
        usual(grain).checkIsStill(stored.orElseThrow(), settings);
      }
      return usual(grain);
    }
    PartitionSpec keys =
        configured(settings)
            .or(() -> stored.map(own -> own.isUsual() ? PartitionSpec.of(grain) : own.keys()))
            .orElseGet(() -> inferred(settings, survey));
    Partitioning wanted = new Partitioning(keys, grain);
    if (!wanted.hasNamesOf(table)) {
      throw wanted.otherKeys(settings, table);
    }
    Partitioning typed = wanted.withTypesOf(table, settings);
    stored.ifPresent(found -> typed.checkIsStill(found, settings));
    return typed.checked(settings);
  }

  /** Returns the table properties from which {@link #of} can tell this. */
  public Map<String, String> properties() {
    Map<String, String> properties = new TreeMap<>();
    if (!isUsual()) {
      properties.put(GRAIN, grain.toString());
      keys.timeKeys().forEach(key -> properties.put(TIME_KEY + key.name(), "" + key.time()));
    }
    return properties;
  }

  /** Returns the keys that spell the event hour, or the day. */
  public static Partitioning usual(Grain grain) {
    return new Partitioning(PartitionSpec.of(grain), grain);
  }

  /** Returns the shape of rows that have these columns, and the key columns. */
  public RowShape shape(List<Column> columns, String eventTime, StorageLimits limits) {
    return new RowShape(keys.arrange(columns, limits), eventTime, grain, keys, limits);
  }

  public boolean isUsual() {
    return keys.equals(PartitionSpec.of(grain));
  }

  private void checkIsStill(Partitioning stored, TableSettings settings) {
    if (!equals(stored)) {
      throw TableSchema.mismatch(
          settings,
          "it has "
              + (keys.equals(stored.keys) || (isUsual() && stored.isUsual())
                  ? ""
                  : "partition-by: " + stored.keys + " and ")
              + "grain: "
              + stored.grain
              + ", which cannot change.\nSet that back, or name a new table and state, and fill it: restate adopt --from-table "
              + settings.name());
    }
  }

  /** The columns may have come from another table since the keys were read. */
  private static Optional<PartitionSpec> configured(TableSettings settings) {
    List<String> columns = Lists.transform(settings.columns(), Column::name);
    try {
      for (PartitionKey key : settings.partitionBy().map(PartitionSpec::keys).orElse(List.of())) {
        checkArgument(
            columns.isEmpty() || key.isTime() != columns.contains(key.name()),
            key.isTime() ? "%s is also a column" : "there is no column %s",
            key.name());
      }
      return settings.partitionBy().map(keys -> keys.withTypesOf(settings.columns()));
    } catch (IllegalArgumentException e) {
      throw new Failure(ErrorCode.CONFIG, "partition-by cannot be used: " + e.getMessage() + ".");
    }
  }

  private static PartitionSpec inferred(TableSettings settings, TableSurvey table) {
    try {
      return KeyInference.of(table.description(), table.partitions(), settings.columns()).certain();
    } catch (IllegalArgumentException e) {
      throw TableSchema.mismatch(
          settings,
          "its partition keys are "
              + Wording.printable(table.description().keys() + ", and " + e.getMessage())
              + ".\nSet partition-by, or have it drafted: restate init --table "
              + settings.name());
    }
  }

  private boolean hasNamesOf(StoredTable table) {
    String periodType =
        table
            .keys()
            .getOrDefault(
                PartitionKeys.PROCESS_TIME,
                table.columns().getOrDefault(PartitionKeys.PROCESS_TIME, "string"));
    return table.layout().partitionKeys(keys).equals(List.copyOf(table.keys().keySet()))
        && periodType.equals("string");
  }

  /** A key takes the table's type unless the configuration has given it another than string. */
  private Partitioning withTypesOf(StoredTable table, TableSettings settings) {
    List<PartitionKey> typed = new ArrayList<>();
    for (PartitionKey key : keys.keys()) {
      String found = requireNonNull(table.keys().get(key.name()));
      boolean open =
          key.type().equals(ColumnType.STRING) && (key.isTime() || settings.columns().isEmpty());
      try {
        typed.add(key.withType(ColumnType.parse(found)));
        checkArgument(open || typed.contains(key), "the configuration has %s", key.type());
      } catch (IllegalArgumentException e) {
        throw TableSchema.mismatch(
            settings, "its key " + key.name() + " is " + found + ", and " + e.getMessage() + ".");
      }
    }
    return new Partitioning(new PartitionSpec(typed), grain);
  }

  private Partitioning checked(TableSettings settings) {
    if (keys.precision() > grain.digits()) {
      throw new Failure(
          ErrorCode.CONFIG, "partition-by has a key with HH, so it cannot go with grain: day.");
    }
    if (keys.precision() == 0 && settings.retention().table().isPresent()) {
      throw new Failure(
          ErrorCode.CONFIG,
          "retention.table removes whole partitions, so it needs a time key in partition-by.");
    }
    return this;
  }

  private Failure otherKeys(TableSettings settings, StoredTable table) {
    LayoutName layout = settings.layout().orElse(table.layout());
    String names = String.join(", ", layout.partitionKeys(keys));
    boolean given = settings.partitionBy().isPresent();
    return TableSchema.mismatch(
        settings,
        "its partition keys are "
            + Wording.printable(table.keys().toString())
            + (given
                ? ".\nWith this partition-by they must be "
                : ".\nWith grain: " + grain + " they must be the strings ")
            + names
            + (layout.isPartitionedByPeriod() ? "" : ", with a string column process_time")
            + ".\nTo have partition-by worked out from the table: restate init --table "
            + settings.name());
  }
}
