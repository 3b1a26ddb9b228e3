package restate.config;

import static java.util.stream.Collectors.toSet;
import static restate.config.ValueType.DURATION;
import static restate.config.ValueType.TEXT;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import restate.model.Column;
import restate.model.ColumnType;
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
  static final KeyGroup KEYS = new KeyGroup("Iceberg");
  static final Key ICEBERG =
      KEYS.section(
          "iceberg",
          "The catalog and the properties of an Iceberg table. This section needs `layout: iceberg`.");
  private static final ValueKey<Duration> KEEP =
      KEYS.value(
          "iceberg.keep",
          DURATION,
          "7d",
          """
          How long `expire` leaves old snapshots. Even without `expire`, a table that reaches 220
          snapshots loses restate's own beyond the newest 200, however young. To keep more, set the
          property `history.expire.min-snapshots-to-keep` or
          `history.expire.max-snapshot-age-ms`.""");
  private static final ValueKey<String> PROPERTIES =
      KEYS.value(
          "iceberg.properties.NAME",
          TEXT,
          """
          Iceberg's table properties, such as `write.parquet.compression-codec`. By default, restate
          merges manifests up to 256 KB (`commit.manifest.target-size-bytes`), and a table that it
          created keeps 20 old metadata files (`write.metadata.previous-versions-max`).""");

  /** Returns a table's settings, which must have {@code layout: iceberg}. */
  public static IcebergSettings of(TableSettings table) {
    return table.section(IcebergSettings.class).orElseThrow();
  }

  static IcebergSettings read(
      YamlSection root, CatalogSettings catalog, List<Column> columns, TableSettings table) {
    if (table.storedAs() != StorageFormat.PARQUET) {
      throw TableKeys.STORED_AS.error(
          root, "restate writes Iceberg tables as Parquet. Leave stored-as out.");
    }
    if (table.partitionBy().filter(keys -> !keys.timeKeys().isEmpty()).isPresent()) {
      throw PartitionBySection.KEY.error(
          root,
          "an Iceberg table is partitioned by its event time without a key. List only columns in partition-by, and set grain: day for days.");
    }
    return new IcebergSettings(catalog, KEEP.get(root), PROPERTIES.settings(root), zoned(columns));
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
