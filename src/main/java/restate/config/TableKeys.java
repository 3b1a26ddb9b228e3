package restate.config;

import static restate.config.ValueType.ADDRESS;
import static restate.config.ValueType.DURATION;
import static restate.config.ValueType.LOCAL_PATH;
import static restate.config.ValueType.oneOf;

import java.nio.file.Path;
import java.time.Duration;
import restate.model.Grain;
import restate.model.LayoutName;
import restate.model.StorageFormat;
import restate.model.TableName;

/** The keys that name the table and its folders, and say what kind of table it is. */
public final class TableKeys {
  static final KeyGroup KEYS = new KeyGroup("The table and its folders");
  static final ValueKey<Path> EXTENDS =
      KEYS.value(
          "extends",
          LOCAL_PATH,
          """
          Another configuration file that gives the defaults for this one. Sections are merged,
          and lists and values are replaced. `~` or `null` unsets an inherited key.""");
  static final ValueKey<TableName> TABLE =
      KEYS.value(
          "table",
          ValueType.of("`name` or `database.name`", TableName::parse),
          """
          The table to load. restate creates it, and its database, if they do not exist. An existing
          Hive table may be managed or external, but cannot be a view, use a storage handler or set
          `skip.header.line.count`.""");
  static final ValueKey<Address> LANDING =
      KEYS.value(
          "landing",
          ADDRESS,
          "The folder in which files arrive. Its subfolders are searched 16 levels deep.");
  static final ValueKey<Address> STATE =
      KEYS.value(
          "state",
          ADDRESS,
          """
          The folder of the ledger and the archive, which belongs to one table. It is required with
          a Hive URL, and is otherwise `.restate/DATABASE.TABLE` beside the configuration.""");
  static final ValueKey<Address> STAGING =
      KEYS.value(
          "staging",
          ADDRESS,
          """
          The folder for rows on their way into the table, by default `staging` in the state folder.
          It is the only one of restate's folders that the Hive server must be able to read.""");
  static final ValueKey<String> EVENT_TIME =
      KEYS.value(
          "event-time",
          ValueType.text("a column"),
          "event_time",
          """
          The column that has each row's event time: a timestamp or a date. On Hive it may be a
          string, which restate then writes as in `2017-01-11 21:01:43.588`.""");
  static final ValueKey<LayoutName> LAYOUT =
      KEYS.value(
          "layout",
          oneOf(LayoutName.class),
          """
          The kind of table, by default the existing table's or else `partitioned`. It cannot change
          once the table has been loaded.
          - `partitioned`: a Hive table whose last partition key is `process_time`.
          - `acid`: a transactional Hive table, in which a MERGE replaces a period.
          - `files`: an external Hive table, whose files restate writes. `DROP TABLE` leaves them.
          - `iceberg`: an Iceberg table, which needs no HiveServer2.""");
  static final ValueKey<Address> LOCATION =
      KEYS.value(
          "location",
          ADDRESS,
          """
          The folder of a new table, which must hold no files. By default the catalog chooses.
          restate never moves a table, so for an existing one this must be its folder. Hive 4
          accepts the folder of an `acid` table only below its database's managed location.""");
  static final ValueKey<StorageFormat> STORED_AS =
      KEYS.value(
          "stored-as",
          oneOf(StorageFormat.class),
          """
          The file format of a new table, by default `parquet` on the layouts `files` and `iceberg`,
          and `orc` on the others. Iceberg takes only Parquet, `acid` only ORC, and only
          `partitioned` takes text. An existing table keeps its format. Files are compressed with
          Snappy on Hive, unless you set the table's property `orc.compress` or
          `parquet.compression`.""");
  static final ValueKey<Grain> GRAIN =
      KEYS.value(
          "grain",
          oneOf(Grain.class),
          """
          The unit of event time by which rows are partitioned and counted, by default the existing
          table's or else `hour`. It cannot change once the table has been loaded.""");
  static final ValueKey<ReplaceMode> REPLACE =
      KEYS.value(
          "replace",
          oneOf(ReplaceMode.class),
          "overwrite",
          """
          How a reprocess or a rollback replaces a period on the `partitioned` layout. `overwrite`
          writes over its partitions, so a query may see some old and some new. `drop` drops them
          first, so a query may find the period missing.""");
  static final ValueKey<RouteName> ROUTE =
      KEYS.value(
          "route",
          RouteName.TYPE,
          "staged",
          """
          With `staged`, Hive writes the table's files from rows that restate has staged. With
          `direct`, restate writes them, which is faster. That needs the right to write in the
          table's folder, and an ORC or Parquet table that is not transactional, bucketed, skewed or
          encrypted and has no constraints. The route may change between runs. On `files` and
          `iceberg`, restate always writes the files.""");
  public static final ValueKey<Duration> WATERMARK_DELAY =
      KEYS.value(
          "watermark.delay",
          DURATION,
          "2h",
          """
          How far the watermark trails the newest event time. Once you set it, `wait` and the
          markers no longer ask that an hour be 95% complete.""");

  private TableKeys() {}
}
