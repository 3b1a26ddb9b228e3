package restate.table.hive;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import restate.model.ErasedValues;
import restate.model.Partition;
import restate.model.TableName;
import restate.sql.Quoting;
import restate.sql.Template;
import restate.table.SqlDatabase;
import restate.table.hive.core.ErasedValuesTable;
import restate.table.hive.core.HiveTable;
import restate.table.hive.core.TableFolder;
import restate.table.hive.sql.TableSql;

/** The Hive database that has the event table. */
record HiveDatabase(HiveTable events) implements SqlDatabase {
  @Override
  public Optional<String> location() {
    return events.catalog().databaseLocation(events.settings().name());
  }

  @Override
  public void createIfMissing() {
    events.createDatabaseIfMissing();
  }

  @Override
  public List<String> tables() {
    return events.catalog().tables(events.settings().name().database());
  }

  @Override
  public List<Partition> partitions(TableName table, String spec) {
    return events.catalog().partitions(table, spec);
  }

  @Override
  public int partitionsPerInsert() {
    return events.traits().partitionsPerInsert();
  }

  @Override
  public Template creating(Template statement, Map<String, String> properties) {
    boolean external = events.traits().wantsExternal();
    return statement
        .with("external", external ? "EXTERNAL " : "")
        .with("properties", TableSql.ownedFiles(external) + ", " + Quoting.properties(properties));
  }

  @Override
  public void separateFolder(TableName table) {
    new TableFolder(events).separate(table);
  }

  @Override
  public ValueHashes stage(ErasedValues values) {
    return new ErasedValuesTable(events, values);
  }
}
