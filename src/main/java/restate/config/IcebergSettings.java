package restate.config;

import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.Durations;
import restate.model.StorageFormat;

/**
 * The settings of a table with {@code layout: iceberg}.
 *
 * @param keep how long {@code expire} leaves old snapshots
 * @param properties Iceberg's table properties
 * @param zonedColumns those declared as {@code timestamp with local time zone}. Their values are
 *     the same instants as a timestamp's, so only the creation of a column tells the two apart.
 */
public record IcebergSettings(
    CatalogSettings catalog,
    Duration keep,
    Map<String, String> properties,
    Set<String> zonedColumns) {
  static final String KEY = "iceberg";

  private static final Duration USUAL_KEEP = Duration.ofDays(7);

  /** Returns a table's settings, which must have {@code layout: iceberg}. */
  public static IcebergSettings of(TableSettings table) {
    return table.section(IcebergSettings.class).orElseThrow();
  }

  static IcebergSettings read(
      YamlSection root, CatalogSettings catalog, List<Column> columns, TableSettings table) {
    if (table.storedAs() != StorageFormat.PARQUET) {
      throw root.error(
          "stored-as", "restate writes Iceberg tables as Parquet. Leave stored-as out.");
    }
    if (table.partitionBy().filter(keys -> !keys.timeKeys().isEmpty()).isPresent()) {
      throw root.error(
          PartitionBySection.KEY,
          "an Iceberg table is partitioned by its event time without a key. List only columns in partition-by, and set grain: day for days.");
    }
    YamlSection section = root.section(KEY).allowing("catalog", "keep", "properties");
    return new IcebergSettings(
        catalog,
        section.value("keep", Durations::parse).orElse(USUAL_KEEP),
        section.section("properties").asSettings(),
        zoned(columns));
  }

  static List<Column> withoutZones(List<Column> columns) {
    ColumnType timestamp = ColumnType.of(ColumnType.Kind.TIMESTAMP);
    return columns.stream()
        .map(column -> isZoned(column) ? new Column(column.name(), timestamp) : column)
        .toList();
  }

  /** Returns another table's columns in types that Iceberg has, and can partition by. */
  static List<Column> storable(List<Column> columns, String eventTime) {
    ColumnType timestamp = ColumnType.of(ColumnType.Kind.TIMESTAMP);
    return withoutZones(columns).stream()
        .map(
            one ->
                new Column(
                    one.name(),
                    one.name().equals(eventTime) && one.type().isText()
                        ? timestamp
                        : one.type().unsized()))
        .toList();
  }

  IcebergSettings withZonesOf(List<Column> columns) {
    return new IcebergSettings(catalog, keep, properties, zoned(columns));
  }

  private static Set<String> zoned(List<Column> columns) {
    return columns.stream().filter(IcebergSettings::isZoned).map(Column::name).collect(toSet());
  }

  private static boolean isZoned(Column column) {
    return column.type().kind() == ColumnType.Kind.TIMESTAMP_WITH_LOCAL_TIME_ZONE;
  }
}
