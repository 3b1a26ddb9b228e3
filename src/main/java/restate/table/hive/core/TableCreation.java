package restate.table.hive.core;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.model.LayoutName;
import restate.model.PartitionKeys;
import restate.model.StorageFormat;
import restate.sql.Quoting;
import restate.sql.Template;
import restate.table.TableSchema;
import restate.table.hive.client.HiveSession;
import restate.table.hive.sql.HiddenFolders;
import restate.table.hive.sql.TableSql;

/** Creates the event table, with its layout, keys and folder. */
public record TableCreation(HiveTable table) {
  private static final Pattern MANAGED_ONLY =
      Pattern.compile("within .*database's managed ?[lL]ocation");

  /** Fails if a new table of this layout cannot be stored in this format. */
  public static void checkFormat(LayoutName layout, StorageFormat format) {
    if (layout == LayoutName.ACID && format != StorageFormat.ORC) {
      throw new Failure(
          ErrorCode.CONFIG,
          "Hive can delete rows from ORC tables only, so layout: acid needs stored-as: orc.");
    }
    if (layout == LayoutName.FILES && format == StorageFormat.TEXTFILE) {
      throw new Failure(
          ErrorCode.CONFIG, "layout: files needs stored-as: parquet or stored-as: orc.");
    }
  }

  /** Fails if a new table of this layout cannot be in this folder. */
  public static void checkFolder(LayoutName layout, Optional<String> folder) {
    if (layout == LayoutName.ACID && folder.filter(HiddenFolders::hides).isPresent()) {
      throw new Failure(
          ErrorCode.CONFIG,
          "Hive would read no rows of an acid table in "
              + Wording.printable(folder.get())
              + ", since a folder in that path starts with . or _.\nChoose another location.");
    }
  }

  void create(Map<String, String> properties) {
    table.createDatabaseIfMissing();
    Optional<String> folder =
        table
            .settings()
            .location()
            .map(address -> table.access().folders().storage().open(address).uri());
    checkFolder(table.schema().layout(), folder);
    // A table of own files leaves them when it is dropped, and its ledger replaces them.
    if (!(table.schema().layout().hasOwnFiles() && table.ledger().binding().isPresent())) {
      table.unlessDryRun(() -> folder.ifPresent(new TableFolder(table)::checkVacant));
    }
    try {
      table.execute(statement(folder, properties));
    } catch (Failure e) {
      if (folder.isEmpty()
          || HiveSession.serverError(e)
              .filter(error -> MANAGED_ONLY.matcher(error.message()).find())
              .isEmpty()) {
        throw e;
      }
      throw new Failure(
          ErrorCode.CONFIG,
          "Hive keeps a transactional table only below its database's managed location, and "
              + Wording.printable(folder.get())
              + " is not.\nLeave location out, use layout: files, or give the database a folder above it: ALTER DATABASE "
              + table.settings().name().database()
              + " SET MANAGEDLOCATION 'FOLDER'",
          e);
    }
  }

  private String statement(Optional<String> folder, Map<String, String> properties) {
    TableSchema schema = table.schema();
    LayoutName layout = schema.layout();
    TableSql sql = table.sql();
    List<String> columns =
        new ArrayList<>(Lists.transform(schema.shape().dataColumns(), Quoting::column));
    List<String> keys =
        new ArrayList<>(
            Lists.transform(
                schema.shape().keys().keys(), key -> sql.keys().name(key) + " " + key.type()));
    (layout.isPartitionedByPeriod() ? keys : columns).add(PartitionKeys.PROCESS_TIME + " string");
    boolean external =
        layout == LayoutName.FILES
            || (layout == LayoutName.PARTITIONED && table.traits().wantsExternal());
    String kind =
        switch (layout) {
          case PARTITIONED -> TableSql.ownedFiles(external);
          // Hive's compactor has none of the session's settings, and would write dates before 1583
          // in the Julian calendar, which Trino does not convert.
          case ACID -> "'transactional' = 'true', 'compactor.orc.proleptic.gregorian' = 'true'";
          default -> "'external.table.purge' = 'false', 'discover.partitions' = 'false'";
        };
    StorageFormat format = table.settings().storedAs();
    String storage =
        Template.named("table/stored-as-" + format.name().toLowerCase(Locale.ROOT)).render();
    String compression = format == StorageFormat.ORC ? ", 'orc.compress' = 'SNAPPY'" : "";
    return sql.template("table/create-table")
        .with("external", external ? "EXTERNAL " : "")
        .with("columns", String.join(",\n  ", columns))
        .with("keys", String.join(", ", keys))
        .with(
            "storage", storage + folder.map(uri -> "\nLOCATION " + Quoting.literal(uri)).orElse(""))
        .with("properties", kind + compression + ", " + Quoting.properties(properties))
        .render();
  }
}
